"""Finds what this machine can dial with, and what stands in the way. It never dials."""
