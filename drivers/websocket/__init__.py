"""Voice agents that are reached over a WebSocket."""
