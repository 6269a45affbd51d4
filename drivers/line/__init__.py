"""Plumbing that every kind of line needs: frames in, audio out, and the clock."""
