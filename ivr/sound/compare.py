"""Is this the approved recording, and if not, where does it differ?"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from dialproof.ivr.audio.pcm import Pcm, seconds
from dialproof.ivr.sound.align import NOTHING, align
from dialproof.ivr.sound.distance import measure
from dialproof.ivr.sound.spectrum import HOP, Spectrum, band_power, runs

DIFFERENT_DB = 3.0


class Print:
    """An approved recording, with its features worked out once."""

    def __init__(self, pcm: Pcm) -> None:
        self.pcm = pcm
        self.spectrum = Spectrum(band_power(pcm))
        self.speech_samples = int(self.spectrum.speech.sum()) * HOP


@dataclass(frozen=True)
class Difference:
    kind: Literal["changed", "added", "missing"]
    start_sample: int
    end_sample: int


@dataclass(frozen=True)
class SoundMatch:
    verdict: Literal["match", "mismatch", "unsure"]
    score: float
    why: str
    differences: tuple[Difference, ...] = ()


@dataclass(frozen=True)
class Following:
    whole: bool
    so_far: bool
    end_sample: int
    approved_sample: int


def compare(approved: Print, heard: Pcm) -> SoundMatch:
    ours = Spectrum(band_power(heard))
    if not approved.speech_samples:
        return SoundMatch("mismatch", 0, "The approved recording is silent.")
    if not ours.speech.any():
        return SoundMatch("mismatch", 0, "The audio is silent.")
    path = align(approved.spectrum, ours, reach=1500, open_end=False)
    wrong = measure(approved.spectrum, ours, path).lasting_db > DIFFERENT_DB
    at = np.maximum.accumulate(np.maximum(path.heard, 0)) * HOP
    found = tuple(Difference("changed", int(at[a]), int(at[b - 1])) for a, b in runs(wrong))
    if found:
        why = f"The sound differs at {seconds(found[0].start_sample):.1f} s."
        return SoundMatch("mismatch", 1 - float(wrong.mean()), why, found)
    return SoundMatch("match", 1, "It is the approved recording.")


def follow(approved: Print, heard: Pcm) -> Following:
    ours = Spectrum(band_power(heard))
    if not approved.speech_samples or not ours.speech.any():
        return Following(False, False, 0, 0)
    path = align(approved.spectrum, ours, reach=100, open_end=True)
    wrong = measure(approved.spectrum, ours, path).lasting_db > DIFFERENT_DB
    end = int(
        np.flatnonzero(path.approved == np.flatnonzero(approved.spectrum.speech)[-1:][0] - 2)[0]
    )
    last = int(path.heard.argmax())
    stop = min(end, last, int(wrong.argmax()) if wrong.any() else end)
    paired = np.flatnonzero(((path.heard != NOTHING) & (path.approved != NOTHING))[: stop + 1])
    if not len(paired):
        return Following(False, False, 0, 0)
    at = paired[-1]
    whole = stop == end
    so_far = not whole and not ours.speech[path.heard[at] + 8 :].any()
    return Following(whole, so_far, int(path.heard[at]) * HOP, int(path.approved[at]) * HOP)
