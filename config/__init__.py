"""Typed settings, the annotated default file, and examples."""
