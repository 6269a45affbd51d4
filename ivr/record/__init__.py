"""The call record, which every metric and report reads."""
