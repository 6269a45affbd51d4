"""Comparing what a prompt should say with what was heard."""
