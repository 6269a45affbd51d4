"""Chat agents over HTTP."""
