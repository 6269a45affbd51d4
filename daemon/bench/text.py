"""How often the text check is wrong, beside the two similarity thresholds that peers use."""

import random
import zlib
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from dialproof.daemon.bench.conditions import CONDITIONS
from dialproof.daemon.bench.corpus import Half, Prompt, prompts
from dialproof.daemon.bench.trials import KINDS, RIGHT, trials_for
from dialproof.drivers.audiofile import read_audio
from dialproof.ivr.audio.pcm import Pcm
from dialproof.ivr.audio.piece import Piece
from dialproof.ivr.grading.prompt import judge, transcribe
from dialproof.ivr.ports import Recogniser
from dialproof.ivr.text.align import ratio
from dialproof.ivr.text.expected import Expected, Match, Word
from dialproof.ivr.text.normal import tokens

OURS = "dialproof"
METHODS = (OURS, "ratio at 0.85", "bigram Dice at 0.8")


@dataclass(frozen=True)
class Outcome:
    prompt: str
    condition: str
    kind: str
    text: str
    heard: str
    why: str
    verdicts: dict[str, Match]

    def is_error(self, method: str) -> bool:
        return self.verdicts[method] == ("mismatch" if self.kind == RIGHT else "match")

    def is_missed(self) -> bool:
        """Our verdict was wrong or unsure."""
        return self.is_error(OURS) or self.verdicts[OURS] == "unsure"


def run(
    recogniser: Recogniser,
    half: Half,
    limit: int | None,
    seed: int,
    progress: Callable[[int], None],
) -> list[Outcome]:
    """Every trial of up to `limit` prompts. `progress` gets the total as each prompt ends."""
    corpus = prompts("en", half)
    chosen = random.Random(seed).sample(corpus, min(limit or len(corpus), len(corpus)))
    outcomes = []
    pool = ThreadPoolExecutor(2)
    try:
        for each in pool.map(lambda prompt: _grade(prompt, corpus, recogniser, seed), chosen):
            outcomes += each
            progress(len(chosen))
    finally:
        pool.shutdown(cancel_futures=True)
    return outcomes


def counts(outcomes: Sequence[Outcome], method: str) -> dict[str, int]:
    right = [each for each in outcomes if each.kind == RIGHT]
    wrong = [each for each in outcomes if each.kind != RIGHT]
    return {
        "right_trials": len(right),
        "right_failed": sum(each.is_error(method) for each in right),
        "right_unsure": sum(each.verdicts[method] == "unsure" for each in right),
        "wrong_trials": len(wrong),
        "wrong_passed": sum(each.is_error(method) for each in wrong),
        "wrong_unsure": sum(each.verdicts[method] == "unsure" for each in wrong),
    }


def rows(outcomes: Sequence[Outcome]) -> list[tuple[str, ...]]:
    """Each measure, with a cell for each of METHODS."""

    def row(name: str, some: Sequence[Outcome], verdict: Match) -> tuple[str, ...]:
        hits = [sum(each.verdicts[method] == verdict for each in some) for method in METHODS]
        return f"{name} (of {len(some)})", *(f"{n} ({n / max(1, len(some)):.1%})" for n in hits)

    right = [each for each in outcomes if each.kind == RIGHT]
    wrong = [each for each in outcomes if each.kind != RIGHT]
    return [
        row("Wrong prompt passes", wrong, "match"),
        *(row(f"  {kind}", [e for e in wrong if e.kind == kind], "match") for kind in KINDS[1:]),
        row("  in three words or more", [e for e in wrong if len(e.text.split()) > 2], "match"),
        row("Wrong prompt unsure", wrong, "unsure"),
        row("Right prompt fails", right, "mismatch"),
        *(row(f"  {c}", [e for e in right if e.condition == c], "mismatch") for c in CONDITIONS),
        row("Right prompt unsure", right, "unsure"),
    ]


def dice(one: str, other: str) -> float:
    """Sørensen-Dice on the pairs of characters, spaces left out."""
    a, b = (Counter(pairwise(text.replace(" ", ""))) for text in (one, other))
    total = a.total() + b.total()
    return 2 * (a & b).total() / total if total else float(one == other)


class _Remembering:
    """The trials of one recording all ask for the same second hearing, which is slow."""

    def __init__(self, recogniser: Recogniser) -> None:
        self.engine, self.model = recogniser.engine, recogniser.model
        self.speaks, self.listen = recogniser.speaks, recogniser.listen
        self.weigh = recogniser.weigh
        self._recogniser = recogniser
        self._heard: dict[bytes, list[Word]] = {}

    def listen_again(self, pcm: Pcm, language: str) -> list[Word]:
        if (key := pcm.tobytes()) not in self._heard:
            self._heard[key] = self._recogniser.listen_again(pcm, language)
        return self._heard[key]


def _grade(
    prompt: Prompt, corpus: Sequence[Prompt], recogniser: Recogniser, seed: int
) -> list[Outcome]:
    own_seed = zlib.crc32(prompt.name.encode(), seed)
    rng, noise = random.Random(own_seed), np.random.default_rng(own_seed)
    clean = read_audio(prompt.path)
    outcomes = []
    for condition, degrade in CONDITIONS.items():
        pcm = degrade(clean, noise)
        words = transcribe(pcm, recogniser, "en")
        remembering = _Remembering(recogniser)
        for trial in trials_for(prompt, corpus, rng):
            ours = judge(Expected(trial.text), words, Piece(0, pcm), remembering)
            # The baselines get our normalisation, so that only the decision differs.
            wanted, heard = tokens(trial.text), tokens(ours.heard)
            passes = ratio(wanted, heard) >= 0.85, dice("".join(wanted), "".join(heard)) >= 0.8
            verdicts: list[Match] = [ours.verdict]
            verdicts += ["match" if passed else "mismatch" for passed in passes]
            by_method = dict(zip(METHODS, verdicts, strict=True))
            outcomes.append(
                Outcome(
                    prompt.name, condition, trial.kind, trial.text, ours.heard, ours.why, by_method
                )
            )
    return outcomes
