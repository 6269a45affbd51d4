"""Walks one path of a flow on one line."""
