"""Runs, stored state and the command line."""
