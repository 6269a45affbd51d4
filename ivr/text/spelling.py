"""Which words exist, and which are another word mistyped."""

import re
from functools import cache
from string import ascii_lowercase

from rapidfuzz.distance import OSA, Indel
from spellchecker import SpellChecker

from dialproof.ivr.text.languages import base_language, fold, negations

# How many times commoner the heard word must be for a real word to pass as its typo.
_FOR_LETTERS_MIXED = 10
_FOR_LETTER_DROPPED = 200
_FOR_ANY_SLIP = 5000
_SHORTEST_PART = 4
# Long words that differ by a doubled letter are one word, such as "cancelled" and "canceled".
_SPELT_BOTH_WAYS = 8


def known(word: str, language: str) -> bool:
    """Whether this is a word of the language. With no dictionary for it, every word is."""
    words = _dictionary(base_language(language))
    return not words or not word.isalpha() or word in words


def familiar(word: str, language: str) -> bool:
    """A word, or two run together as in "voicemail": something that an engine can spell."""
    cuts = range(_SHORTEST_PART, len(word) - _SHORTEST_PART + 1)
    return known(word, language) or any(
        known(word[:cut], language) and known(word[cut:], language) for cut in cuts
    )


def is_typo(written: str, meant: str, language: str) -> bool:
    """`written` is a slip of the finger away from `meant`, and far less likely to be intended."""
    if not written.isalpha() or not familiar(meant, language):
        return False
    distance = OSA.distance(written, meant)
    if not known(written, language):
        return distance <= (2 if len(written) > 6 and not familiar(written, language) else 1)
    if distance > 1 or {written, meant} & negations(language):
        return False
    counts = _dictionary(base_language(language))
    times = counts.get(meant, 0) / counts.get(written, 1)
    if len(meant) < _SHORTEST_PART:
        return sorted(written) == sorted(meant) and times >= _FOR_LETTER_DROPPED
    doubled = _undoubled(written) == _undoubled(meant)
    if doubled and len(meant) >= _SPELT_BOTH_WAYS:
        return True
    if doubled or sorted(written) == sorted(meant):
        return times >= _FOR_LETTERS_MIXED
    dropped = len(written) < len(meant) and Indel.distance(written, meant) == 1
    return times >= (_FOR_LETTER_DROPPED if dropped else _FOR_ANY_SLIP)


def corrected(word: str, language: str) -> str:
    """The commonest word of which an unknown one is a typo, or else the word itself."""
    if familiar(word, language):
        return word
    counts = _dictionary(base_language(language))
    halves = [(word[:cut], word[cut:]) for cut in range(len(word) + 1)]
    near = {a + b[1:2] + b[:1] + b[2:] for a, b in halves}
    near |= {a + c + b[n:] for a, b in halves for c in ["", *ascii_lowercase] for n in (0, 1)}
    return max(sorted(near & counts.keys()), key=counts.__getitem__, default=word)


def _undoubled(word: str) -> str:
    return re.sub(r"(.)\1+", r"\1", word)


@cache
def _dictionary(language: str) -> dict[str, int]:
    """How often each word is used."""
    if language not in SpellChecker.languages():
        return {}
    counts = SpellChecker(language).word_frequency.items()
    return {word if word.isascii() else fold(word): count for word, count in counts}


# Loading takes too long to do in the middle of a call.
_dictionary("en")
