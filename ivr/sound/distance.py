"""How far apart two aligned recordings are, once the line's own effects are taken out."""

from dataclasses import dataclass

import numpy as np

from dialproof.ivr.sound.align import NOTHING, Path
from dialproof.ivr.sound.spectrum import (
    BANDS,
    Floats,
    Indices,
    Spectrum,
    across_bands,
    around,
    blur_matrix,
)

_DB = np.float32(10 / np.log(10))
_SMOOTH = blur_matrix(1.0)


@dataclass(frozen=True)
class Distance:
    """One value for each pair of a path."""

    apart_db: Floats
    lasting_db: Floats
    heard_db: Floats  # Above what noise hides.
    approved_db: Floats


def _along(spectrum: Spectrum, slices: Indices) -> Floats:
    power = spectrum.power.take(slices, axis=0)
    power[slices == NOTHING] = spectrum.noise
    return power


def _line_gain(ours: Floats, our_noise: Floats, theirs: Floats, their_noise: Floats) -> Floats:
    """What each heard band must be multiplied by to stand at the approved level."""
    ours = np.maximum(ours - our_noise, our_noise / 2)
    theirs = np.maximum(theirs - their_noise, their_noise / 2)
    ratio = np.log(theirs / ours)
    weight = np.sqrt(np.sqrt(ours * theirs))
    weight /= weight.sum(axis=0)
    gain = (weight * ratio).sum(axis=0)
    weight /= 0.25 + (ratio - gain) ** 2  # Changed speech and lost packets get little say.
    gain = (weight * ratio).sum(axis=0) / weight.sum(axis=0)
    return np.asarray(np.exp(gain @ _SMOOTH), np.float32)


def measure(approved: Spectrum, heard: Spectrum, path: Path) -> Distance:
    ours, theirs = _along(heard, path.heard), _along(approved, path.approved)
    paired = (path.heard != NOTHING) & (path.approved != NOTHING)
    both = np.flatnonzero(paired & heard.speech[path.heard] & approved.speech[path.approved])
    if len(both):
        both = both[:: 1 + len(both) // 400]
        gain = _line_gain(ours[both], heard.noise, theirs[both], approved.noise)
    else:
        gain = np.full(BANDS, approved.loud / heard.loud, np.float32)
    noise = np.maximum(heard.noise * gain, approved.noise)
    ours = ours * gain + (noise - heard.noise * gain)
    theirs += noise - approved.noise
    steady = 2 * noise + approved.loud / (300 * BANDS)
    our_level, their_level = across_bands(ours), across_bands(theirs)
    floor = steady + np.maximum(our_level, their_level)[:, None] / (30 * BANDS)
    ours, theirs = np.log(ours / floor + 1), np.log(theirs / floor + 1)
    # The two sets of slices may lie up to half a hop apart.
    half = (theirs[1:] + theirs[:-1]) / 2
    low, high = theirs.copy(), theirs.copy()
    for side in (slice(1, None), slice(-1)):
        np.minimum(low[side], half, out=low[side])
        np.maximum(high[side], half, out=high[side])
    error = ours - np.clip(ours, low, high)
    audible = across_bands(np.minimum(np.maximum(ours, theirs), 1))
    apart = _DB * np.sqrt(across_bands(error * error) / (audible + 2))
    hidden = float((steady + noise).sum())
    return Distance(
        apart,
        np.sort(around(apart, 7), axis=1)[:, 6],
        _DB * np.log(our_level / hidden),
        _DB * np.log(their_level / hidden),
    )
