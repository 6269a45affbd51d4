"""Right and wrong texts to grade each recorded prompt against."""

import random
import re
from collections.abc import Sequence
from dataclasses import dataclass

from rapidfuzz import fuzz, process

from dialproof.daemon.bench.corpus import Prompt
from dialproof.ivr.text.languages import negations
from dialproof.ivr.text.normal import scan, tokens
from dialproof.ivr.text.numbers import spell
from dialproof.ivr.text.sounds import sound_of

RIGHT = "right text"
KINDS = (RIGHT, "one digit changed", "two keys swapped", "negation added", "near-identical prompt")

_NEAR_IDENTICAL = 80
_MOST_NEIGHBOURS = 2
_AUXILIARY = re.compile(r"\b(?:is|are|was|has|have|will|may|must|should)\b(?!')", re.IGNORECASE)
_COMMAND = re.compile(r"\b(?=(?:press|dial|enter|hold|say|try|wait|leave)\b)", re.IGNORECASE)


@dataclass(frozen=True)
class Trial:
    kind: str
    text: str


def trials_for(prompt: Prompt, corpus: Sequence[Prompt], rng: random.Random) -> list[Trial]:
    """Each kind of trial that this prompt's words allow."""
    text = prompt.text
    texts = (
        [text],
        _digit_changed(text, rng),
        _keys_swapped(text, rng),
        _negated(text, rng),
        _neighbours(text, corpus),
    )
    return [Trial(kind, each) for kind, some in zip(KINDS, texts, strict=True) for each in some]


def _keys(text: str) -> list[tuple[int, int, str]]:
    """Where each key stands that is a word by itself."""
    found = scan(text)
    starts = [token.start for token in found]
    return [(t.start, t.end, t.text) for t in found if t.is_key and starts.count(t.start) == 1]


def _digit_changed(text: str, rng: random.Random) -> list[str]:
    digits = [key for key in _keys(text) if key[2].isdigit()]
    if not digits:
        return []
    start, end, digit = rng.choice(digits)
    other = rng.choice("0123456789".replace(digit, ""))
    return [text[:start] + (other if text[start].isdigit() else spell(other, "en")) + text[end:]]


def _keys_swapped(text: str, rng: random.Random) -> list[str]:
    keys = _keys(text)
    pairs = [(one, other) for one in keys for other in keys if one < other and one[2] != other[2]]
    if not pairs:
        return []
    (a, b, _), (c, d, _) = rng.choice(pairs)
    return [text[:a] + text[c:d] + text[b:c] + text[a:b] + text[d:]]


def _negated(text: str, rng: random.Random) -> list[str]:
    if not negations("en").isdisjoint(tokens(text)):
        return []
    places = [(found.end(), " not") for found in _AUXILIARY.finditer(text)]
    places = places or [(found.start(), "do not ") for found in _COMMAND.finditer(text)]
    if not places:
        return []
    at, negation = rng.choice(places)
    return [text[:at] + negation + text[at:]]


def _neighbours(text: str, corpus: Sequence[Prompt]) -> list[str]:
    """The closest other prompts, leaving out those that say the same."""
    differing = (other.text for other in corpus if tokens(other.text) != tokens(text))
    others = {sound_of(scan(other), "en"): other for other in differing}
    others.pop(sound_of(scan(text), "en"), None)
    closest = process.extract(
        text,
        list(others.values()),
        scorer=fuzz.ratio,
        processor=lambda each: " ".join(tokens(each)),
        score_cutoff=_NEAR_IDENTICAL,
        limit=_MOST_NEIGHBOURS,
    )
    return [other for other, _, _ in closest]
