"""Verdicts on prompts."""
