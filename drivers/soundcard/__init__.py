"""A sound device as a phone line, through PyAudio."""
