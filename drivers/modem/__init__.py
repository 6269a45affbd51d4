"""Lines on serial modems."""
