"""Verdicts on prompts, nodes and calls, and whose fault a failure is."""
