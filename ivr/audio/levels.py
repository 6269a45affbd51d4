"""How loud, noisy and clipped a call was."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dialproof.ivr.audio.pcm import FRAME, Pcm
from dialproof.ivr.audio.piece import Piece


@dataclass(frozen=True)
class Levels:
    speech_dbm0: float | None
    noise_dbm0: float | None
    clipped_fraction: float


def measure(rx: Pcm, pieces: Sequence[Piece]) -> Levels:
    frames = rx[: len(rx) // FRAME * FRAME].reshape(-1, FRAME)
    power = frames.var(axis=1, dtype=np.float32)
    speech = np.zeros(len(power), bool)
    between = np.ones(len(power), bool)
    for piece in pieces:
        span = slice(piece.start_sample // FRAME, -(-piece.end_sample // FRAME))
        speech[span] |= not piece.music
        between[span] = False
    active = power[speech]
    if active.any():
        active = active[active > active.mean() / 40]
    quiet = power[between & (power > 0)]
    clipped = np.count_nonzero((rx >= 32124) | (rx <= -32124))
    return Levels(
        _dbm0(float(active.mean())) if active.any() else None,
        _dbm0(float(np.percentile(quiet, 20))) if len(quiet) else None,
        int(clipped) / max(len(rx), 1),
    )


def _dbm0(power: float) -> float:
    return 10 * math.log10(power / 16021**2)
