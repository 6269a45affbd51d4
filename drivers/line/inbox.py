"""Received audio, cut into frames and queued until the walker asks for it."""

from collections import deque
from typing import NamedTuple

import numpy as np

from dialproof.ivr.audio.frame import Signal
from dialproof.ivr.audio.pcm import FRAME, Pcm, samples, silence

MAX_FRAMES = samples(120) // FRAME


class Heard(NamedTuple):
    pcm: Pcm
    gap: bool
    signals: tuple[Signal, ...]


class Inbox:
    """Past the bound the oldest frames turn into a marked gap, so the timeline holds."""

    def __init__(self) -> None:
        self.received = 0  # Samples put in, gaps included.
        self.delivered = 0
        self._frames: deque[Heard] = deque()
        self._partial = silence(0)
        self._partial_has_gap = False
        self._signals: list[Signal] = []
        self._dropped = 0
        self._dropped_signals: dict[Signal, None] = {}

    def __len__(self) -> int:
        return self._dropped + len(self._frames)

    def signal(self, signal: Signal) -> None:
        """Attach a signal to the frame now being filled."""
        if signal not in self._signals:
            self._signals.append(signal)

    def add(self, pcm: Pcm, *, gap: bool = False) -> None:
        if not len(pcm):
            return
        self.received += len(pcm)
        if len(self._partial):
            pcm = np.concatenate([self._partial, pcm])
        whole = len(pcm) - len(pcm) % FRAME
        for start in range(0, whole, FRAME):
            heard = Heard(
                pcm[start : start + FRAME], gap or self._partial_has_gap, tuple(self._signals)
            )
            self._frames.append(heard)
            self._signals.clear()
            self._partial_has_gap = False
        self._partial = pcm[whole:]
        self._partial_has_gap |= gap and whole < len(pcm)
        while len(self._frames) > MAX_FRAMES:
            self._dropped += 1
            lost = self._frames.popleft()
            self._dropped_signals |= dict.fromkeys((Signal.OVERRUN, *lost.signals))

    def fill_to(self, position: int) -> None:
        self.add(silence(max(0, position - self.received)), gap=True)

    def pop(self) -> Heard:
        self.delivered += FRAME
        if not self._dropped:
            return self._frames.popleft()
        self._dropped -= 1
        signals, self._dropped_signals = tuple(self._dropped_signals), {}
        return Heard(silence(FRAME), True, signals)
