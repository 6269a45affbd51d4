"""Local speech synthesis."""
