"""Tells stray bytes from a phone line's audio.

As mu-law or A-law, random bytes keep leaping between near silence and full scale from one sample
to the next. Sound that came down a line, however loud, swells and fades over several samples.
"""

import numpy as np

from dialproof.ivr.audio.pcm import Pcm, join, silence

_WINDOW = 512
_QUIET, _LOUD = 900, 16000
# Random bytes make about 18 in a window. Speech and music make 5 at most, even when clipped.
_MOST_LEAPS = 7


def most_leaps(pcm: Pcm) -> int:
    """In any one window, the loud samples that have two quiet ones on one side."""
    size = np.abs(pcm.astype(np.int32))
    quiet, loud = size < _QUIET, size > _LOUD
    pair = quiet[:-1] & quiet[1:]
    at = np.flatnonzero((pair[:-1] & loud[2:]) | (loud[:-2] & pair[1:]))
    return int((np.searchsorted(at, at + _WINDOW) - np.arange(len(at))).max(initial=0))


class GarbageWatch:
    def __init__(self) -> None:
        self._tail = silence(0)

    def finds(self, pcm: Pcm) -> bool:
        """Takes the stream in pieces of any size."""
        recent = join([self._tail, pcm])
        self._tail = recent[-_WINDOW:]
        return bool(recent.max(initial=0) > _LOUD) and most_leaps(recent) > _MOST_LEAPS
