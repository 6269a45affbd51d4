"""Benchmarks that users run on their own model and box."""
