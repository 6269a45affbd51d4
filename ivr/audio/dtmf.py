"""Keypad tones, well inside what ITU-T Q.24 asks a receiver to accept."""

import numpy as np

from dialproof.ivr.audio.pcm import RATE, Pcm, join, samples, silence, to_pcm

KEYS = "123A456B789C*0#D"
LOW_HZ = (697, 770, 852, 941)
HIGH_HZ = (1209, 1336, 1477, 1633)
TONE_S = 0.1
GAP_S = 0.1
_LOW_PEAK = 7165  # -10 dBm0
_HIGH_PEAK = 9020  # -8 dBm0: the line attenuates the high group more.
_RAMP_S = 0.002  # A hard edge would click across the band.


def is_keypad(text: str) -> bool:
    return bool(text) and all(key in KEYS for key in text)


def tones(keys: str) -> Pcm:
    """Each key's tone, followed by its gap."""
    t = np.arange(samples(TONE_S)) / RATE
    envelope = np.minimum(1.0, np.minimum(t, t[::-1]) / _RAMP_S)
    parts = []
    for key in keys:
        row, column = divmod(KEYS.index(key), 4)
        low = _LOW_PEAK * np.sin(2 * np.pi * LOW_HZ[row] * t)
        high = _HIGH_PEAK * np.sin(2 * np.pi * HIGH_HZ[column] * t)
        parts += [to_pcm((low + high) * envelope), silence(samples(GAP_S))]
    return join(parts)
