"""Puts an agent's audio on the call's timeline, as a loudspeaker would play it."""

from collections import deque

import numpy as np

from dialproof.ivr.audio.pcm import FRAME, Pcm, samples, silence

# Frames are handed on this long after their time, so a chunk that late still joins the last.
JITTER = samples(0.2)
# No call lasts long enough to play what lies further ahead.
_MOST_AHEAD = samples(15 * 60)
_QUIET = 30


class Playout:
    def __init__(self) -> None:
        # Where the audio that has come so far ends.
        self.until = 0
        self._chunks: deque[tuple[int, Pcm]] = deque()
        self._taken = 0
        self._was_sound = False

    def add(self, pcm: Pcm, arrived: int) -> None:
        if not len(pcm) or self.until - arrived > _MOST_AHEAD:
            return
        # After silence, lateness is the agent's latency, and must not be smoothed away.
        runs_on = self._was_sound and arrived <= self.until + JITTER
        start = max(self.until if runs_on else max(self.until, arrived), self._taken)
        self._chunks.append((start, pcm))
        self.until = start + len(pcm)
        self._was_sound = bool(np.abs(pcm[-FRAME:].astype(int)).max() > _QUIET)

    def take(self) -> Pcm:
        """The next frame."""
        frame, first = silence(FRAME), self._taken
        self._taken += FRAME
        while self._chunks and self._chunks[0][0] < self._taken:
            start, pcm = self._chunks[0]
            part, offset = pcm[max(0, first - start) : self._taken - start], max(0, start - first)
            frame[offset : offset + len(part)] = part
            if start + len(pcm) > self._taken:
                break
            self._chunks.popleft()
        return frame
