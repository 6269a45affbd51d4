"""Wakes someone, only for a real fault."""
