"""Shares a run's calls out over the lines."""
