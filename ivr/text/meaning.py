"""What kind of difference lies between a few expected words and the ones heard in their place."""

import re
from collections.abc import Sequence
from enum import Enum
from itertools import product

from rapidfuzz.distance import OSA

from dialproof.ivr.text.contrasts import contrasts
from dialproof.ivr.text.languages import MONTHS, WEEKDAYS, base_language, negations, word_set
from dialproof.ivr.text.numbers import ORDINAL
from dialproof.ivr.text.sounds import likeness, sound_of
from dialproof.ivr.text.spelling import familiar, is_typo, known
from dialproof.ivr.text.token import Token


class Kind(Enum):
    """Each value is the reason that a report gives."""

    SAME_SOUND = "they sound the same"
    TYPO = "the flow seems to have a typo"
    NAME = "an unfamiliar word that sounds alike"
    SLIP = "a recognition slip"
    REWORDED = "the meaning is the same"
    NUMBER = "a key or number differs"
    NEGATION = "a negation differs"
    OPPOSITE = "the meaning is reversed"
    CONTRAST = "one word contrasts with the other"
    CRITICAL = "a critical value differs"
    INFLECTION = "a word's ending differs"
    WORD = "a word that carries meaning differs"
    ADDED = "words were added"
    MISSING = "words are missing"
    CUT_OFF = "the ending is missing"
    SLOT = "a slot's value is wrong"


# The phone system said what the flow means, and only the spelling differs.
SLIPS = frozenset({Kind.SAME_SOUND, Kind.TYPO, Kind.NAME, Kind.SLIP})
REVERSALS = frozenset({Kind.NEGATION, Kind.OPPOSITE, Kind.CONTRAST, Kind.CRITICAL})

_SMALL = word_set(
    "a an the this that your our please kindly just simply then so very of in on at to for "
    "is are am be been was were has have do does did um uh"
)
# These may come and go, but one in place of another changes the meaning.
_WEAK = word_set("and but or i you it now key")
_TAGS = word_set("please now key sign button")
_PRESENT = word_set("is are am")
_PAST = word_set("was were")
_LINKS = word_set("at to in for and or then")
_SYNONYMS = {
    word: group.split()[0]
    for group in (
        "press dial push hit",
        "key sign button symbol",
        "i we",
        "thank thanks",
        "hello hi",
        "goodbye bye",
        "choose select",
        "choice selection option",
        "hold wait",
        "want wish like",
        "speak talk",
        "can may",
        "hear listen",
        "phone telephone",
        "tone beep",
        "done finished",
        "sorry apologize apologise",
        "enter type input",
        "currently presently",
    )
    for word in group.split()
}
_PREFIXES = ("", "un", "in", "im", "ir", "il", "de", "dis", "non", "en", "ex", "re", "up", "down")
_SOUNDS_LIKE_UN = word_set("in on an and")
_NAME_LIKENESS = 0.6
_GARBLE_LIKENESS = 0.75


def classify(
    expected: Sequence[Token], heard: Sequence[Token], before: str, after: str, language: str
) -> Kind:
    """`before` and `after` are the tokens on each side, which both texts share."""
    language = base_language(language)
    wanted, got = [t.text for t in expected], [t.text for t in heard]
    keys = [[t.text for t in side if t.is_key] for side in (expected, heard)]
    if "".join(wanted) == "".join(got):
        return Kind.SAME_SOUND
    if language == "en" and _is_split_prefix(wanted, got):
        return Kind.SLIP
    reverses = _reverses(wanted, got, after, language) or _gains_un(expected, heard, language)
    if not reverses and sound_of(expected, language) == sound_of(heard, language):
        return Kind.SAME_SOUND
    if _is_typo(expected, heard, language) and not reverses:
        return Kind.TYPO
    if language == "en" and not all(keys) and contrasts(expected, heard):
        return Kind.CONTRAST
    if keys[0] != keys[1]:
        # "First" for "only" is a change of word, though one of them counts.
        ordinal = not all(keys) and ORDINAL in wanted + got and expected and heard
        return Kind.WORD if ordinal else Kind.NUMBER
    if len({sum(word in negations(language) for word in side) for side in (wanted, got)}) > 1:
        return Kind.NEGATION
    if reverses:
        return Kind.OPPOSITE
    if not expected and got in ([before], [after]):
        return Kind.REWORDED
    if language == "en" and _is_reworded(wanted, got, before, after):
        return Kind.REWORDED
    if language == "en" and stems(wanted) == stems(got) != []:
        return Kind.INFLECTION
    if _is_unfamiliar_and_alike(expected, heard, language) and not _weak_swapped(wanted, got):
        return Kind.NAME
    if not heard:
        return Kind.MISSING if after else Kind.CUT_OFF
    return Kind.WORD if expected else Kind.ADDED


def gist(words: Sequence[str]) -> list[str]:
    """The English words that carry meaning, with synonyms made one."""
    plain = (_SYNONYMS.get(word, word) for word in words)
    return [word for word in plain if word not in _SMALL and word not in _WEAK]


def stems(words: list[str]) -> list[str]:
    """Without the endings that a phone line all but removes."""
    return [re.sub("(?<=...)(e?s|e?d|e)$", "", word) for word in gist(words) if word != ORDINAL]


def _weak_swapped(wanted: list[str], got: list[str]) -> bool:
    one, other = ({_SYNONYMS.get(word, word) for word in side} & _WEAK for side in (wanted, got))
    return bool(one - other and other - one)


def _small_word_matters(wanted: list[str], got: list[str], before: str, after: str) -> bool:
    """Such as "was closed" for "is closed", or "open to 5" for "open at 5"."""
    gone, come = set(wanted) - set(got), set(got) - set(wanted)
    if before.isdigit() and "am" in gone | come:
        return True
    if any(one & _PRESENT and other & _PAST for one, other in ((gone, come), (come, gone))):
        return True
    if len(wanted) != 1 or len(got) != 1:
        return False
    counted = after.isdigit() or after in WEEKDAYS or after in MONTHS
    return gone | come == {"your", "our"} or (counted and gone | come <= _LINKS)


def _is_reworded(wanted: list[str], got: list[str], before: str, after: str) -> bool:
    if _small_word_matters(wanted, got, before, after):
        return False
    # A recording that was cut has lost its first or last words, however small.
    if not got and ((not after and set(wanted) - _TAGS) or (not before and gist(wanted))):
        return False
    # "Is now locked" reports a change, where "is locked" reports a state.
    if _weak_swapped(wanted, got) or ("now" in {*wanted} ^ {*got} and before in ("is", "are")):
        return False
    # A menu need not repeat its verb before every key.
    one_gist, other_gist = ([w for w in gist(side) if w != "press"] for side in (wanted, got))
    return "".join(one_gist) == "".join(other_gist)


def _reverses(wanted: list[str], got: list[str], after: str, language: str) -> bool:
    """Two words that differ only by a prefix, such as lock and unlock or enable and disable."""
    # Engines write "unmuted" as "on muted".
    prefixed = [bool(side) and side[-1] in _SOUNDS_LIKE_UN for side in (wanted, got)]
    if language == "en" and sum(prefixed) == 1 and (prefixed[1] or not got):
        lone = len(wanted) + len(got) == 1 and after.endswith("ed")
        if lone or (len(after) > 3 and any(known(p + after, language) for p in ("un", "in"))):
            return True
    return any(
        one.removeprefix(a) == other.removeprefix(b) and len(one) - len(a) > 3
        for one, other in product(set(wanted) - set(got), set(got) - set(wanted))
        if one[-3:] == other[-3:] and "".join(wanted) != "".join(got)
        for a, b in product(_PREFIXES, repeat=2)
        if {a, b} not in ({"in", "en"}, {"in", "un"}, {"in", "im"})
    )


def _is_split_prefix(wanted: list[str], got: list[str]) -> bool:
    """Such as "and correct" for "incorrect"."""
    return any(
        prefix + word in wanted and "".join(wanted) == "".join([*got[:at], prefix, *got[at + 1 :]])
        for at, word in enumerate(got[1:])
        if got[at] in _SOUNDS_LIKE_UN
        for prefix in ("un", "in")
    )


def _gains_un(expected: Sequence[Token], heard: Sequence[Token], language: str) -> bool:
    """An opposite that is also misspelt, such as "unmuded" for "muted"."""
    if len(expected) != 1 or len(heard) != 1:
        return False
    short, long = sorted((*expected, *heard), key=lambda token: len(token.text))
    if long.text[:2] not in ("un", "in") or "n" in short.text[:2]:
        return False
    stem = long._replace(said=long.said[2:])
    plain, whole, rest = (sound_of([token], language) for token in (short, long, stem))
    return likeness(plain, rest) > max(_NAME_LIKENESS, likeness(plain, whole))


def _is_typo(expected: Sequence[Token], heard: Sequence[Token], language: str) -> bool:
    written, meant = (" ".join(t.said for t in side).split() for side in (expected, heard))
    if len(written) != len(meant):
        # A typo in a word that is also spaced another way, such as "voice mial".
        misspelt = not all(familiar(word, language) for word in written)
        return misspelt and bool(meant) and OSA.distance("".join(written), "".join(meant)) == 1
    return all(
        word == other or is_typo(word, other.replace("'", ""), language)
        for word, other in zip(written, meant, strict=True)
    )


def _is_unfamiliar_and_alike(
    expected: Sequence[Token], heard: Sequence[Token], language: str
) -> bool:
    """An engine cannot spell a name that it has never met, and may garble a word into no word."""
    alike = likeness(sound_of(expected, language), sound_of(heard, language))
    for side, least in ((expected, _NAME_LIKENESS), (heard, _GARBLE_LIKENESS)):
        words = gist([token.text for token in side])
        if alike >= least and words and not any(familiar(word, language) for word in words):
            return True
    return False
