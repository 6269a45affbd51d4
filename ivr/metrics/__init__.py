"""Metrics. Each reads the call record alone, so rerunning one needs no call."""
