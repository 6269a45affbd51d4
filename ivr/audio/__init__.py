"""Signal processing on 8 kHz telephone audio."""
