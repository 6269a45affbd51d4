"""Frames in, pieces of speech and call-progress tones out."""

from collections import deque
from collections.abc import Sequence

import numpy as np

from dialproof.ivr.audio.frame import Frame
from dialproof.ivr.audio.pcm import FRAME, Pcm, join, samples, silence
from dialproof.ivr.audio.piece import MARGIN, Piece
from dialproof.ivr.audio.tones import ALL_TONES, Tone, TonePattern

PAUSE = samples(0.3)


class Ear:
    def __init__(self, tones: Sequence[TonePattern] = ALL_TONES) -> None:
        self.now = 0
        self.last_speech_sample = 0
        self.dial_tone = False
        self._frames: list[Pcm] = []
        self._powers: deque[float] = deque(maxlen=150)
        self._start: int | None = None
        self._end = 0
        self._peak = 0.0

    @property
    def sounding(self) -> bool:
        return self._start is not None

    def audio(self, start: int, end: int) -> Pcm:
        first = start // FRAME
        return join(self._frames[first : end // FRAME + 1])[start % FRAME : end - first * FRAME]

    def open_piece(self) -> Piece | None:
        if self._start is None:
            return None
        return Piece(self._start, self.audio(self._start, self._end + MARGIN))

    def feed(self, frame: Frame) -> list[Piece | Tone]:
        self._frames.append(frame.pcm)
        self.now += FRAME
        power = float(frame.pcm.var())
        self._powers.append(power)
        self._peak = max(power, self._peak * 0.99)
        if power > max(4 * min(self._powers), 400, self._peak / 10_000):
            if self._start is None:
                self._start = max(0, self.now - FRAME - MARGIN)
            self._end = self.now
        elif self.now - self._end >= PAUSE and (piece := self.open_piece()):
            self._start = None
            if len(piece.pcm) > 2 * MARGIN + 3 * FRAME:
                self.last_speech_sample = self._end
                return [piece]
        return []


def pieces_of(pcm: Pcm) -> list[Piece]:
    ear = Ear()
    padded = join([pcm, silence(-len(pcm) % FRAME + PAUSE + FRAME)])
    heard = [e for row in padded.reshape(-1, FRAME) for e in ear.feed(Frame(row, silence(FRAME)))]
    return [
        Piece(p.start_sample, pcm[p.start_sample : p.end_sample], p.music)
        for p in heard
        if isinstance(p, Piece)
    ]
