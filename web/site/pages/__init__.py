"""The pages. Each module has a `routes` table, which mount.py lists."""
