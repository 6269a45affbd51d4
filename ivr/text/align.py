"""Quick questions about a prompt that may still be playing."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby, pairwise

import numpy as np
from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

from dialproof.ivr.audio.pcm import samples
from dialproof.ivr.text.edits import GAP, Edits
from dialproof.ivr.text.expected import Word
from dialproof.ivr.text.languages import DIGIT_HOMOPHONES, base_language, word_set
from dialproof.ivr.text.normal import scan, tokens
from dialproof.ivr.text.numbers import KEY_VERBS
from dialproof.ivr.text.slots import Slot, template
from dialproof.ivr.text.sounds import sound_of
from dialproof.ivr.text.token import Token
from dialproof.ivr.text.transcript import Transcript
from dialproof.ivr.text.values import plain_value

# A text that costs more than this for each word is another text, and has no end to reach.
_RECOGNISABLE = 0.6 * GAP
_SAME_BUT_FOR_SPACES = 0.9
_CLEAR_PAUSE = samples(0.6)
_CUT_WITH_NO_PAUSE = 60
_UNSAID_DISCOUNT = 30
_NEVER = 10**8
_LEADS_TO_OPTION = word_set("for to too if 2 4")


def ratio(expected: Sequence[str], heard: Sequence[str]) -> float:
    """The share of characters that two lists of tokens have in common."""
    return fuzz.ratio(" ".join(expected), " ".join(heard)) / 100


@lru_cache(maxsize=1024)
def similarity(expected: str, heard: str, language: str = "en") -> float:
    """From 0 to 1. A slot matches a value of its type, and a word matches its homophones."""
    items, said = template(expected, language), scan(heard, language)
    wanted: list[str] = []
    for index, taken in Edits(items, said, language).steps(len(said)):
        if index is None:
            continue
        item, got = items[index], said[taken.start : taken.stop]
        if isinstance(item, Slot):
            fits, text = plain_value(item.type, got, language) is not None, item.name
        else:
            fits, text = sound_of([item], language) == sound_of(got, language) != "", item.text
        wanted += [token.text for token in got] if fits else [text]
    return ratio(wanted, [token.text for token in said])


@lru_cache(maxsize=1024)
def reached_end(expected: str, heard: str, language: str = "en") -> bool:
    """Whether all of the expected text explains what was heard better than any opening of it."""
    items, said = template(expected, language), scan(heard, language)
    if not items or not said:
        return not items
    edits = Edits(items, said, language)
    if edits.costs[-1].min() > _RECOGNISABLE * len(items):
        return ratio(tokens(expected, language), tokens(heard, language)) > _SAME_BUT_FOR_SPACES
    left = int(edits.costs[::-1, -1].argmin())
    if isinstance(last := items[-1], Slot):
        taken = next(s.heard for s in edits.steps(len(said)) if s.expected == len(items) - 1)
        value = plain_value(last.type, said[taken.start : taken.stop], language)
        return not left and value is not None
    if not left:
        return True
    # The engine may have run the last words together.
    ending = [item for item in items[-left - 2 :] if isinstance(item, Token)]
    sound = sound_of(said[-2:], language)
    whole, short = (
        Levenshtein.distance(sound_of(part, language), sound) for part in (ending, ending[:-left])
    )
    return left <= 2 and whole < short


def split(texts: Sequence[str], words: Sequence[Word], language: str = "en") -> list[list[Word]]:
    """Share the words out, in order, among prompts that follow one another."""
    heard = Transcript(words, language)
    count = len(heard.tokens)
    cut_costs = np.zeros(count + 1, np.int32)
    for at, (before, token) in enumerate(pairwise(heard.tokens), 1):
        inside = heard.word_at(token.start) <= heard.word_at(before.end - 1)
        haste = max(0, 1 - heard.pause_before(at) / _CLEAR_PAUSE)
        cut_costs[at] = _NEVER if inside else round(_CUT_WITH_NO_PAUSE * haste)
    costs = np.full(count + 1, _NEVER, np.int32)
    costs[0] = 0
    stages = []
    for text in texts:
        items = template(text, language)
        edits = Edits(items, heard.tokens, language, costs + cut_costs)
        unsaid = costs + GAP * len(items) - _UNSAID_DISCOUNT
        stages.append((edits, unsaid <= edits.costs[-1]))
        costs = np.minimum(unsaid, edits.costs[-1])
    ends = [count]
    for edits, skipped in stages[:0:-1]:
        steps = [] if skipped[ends[-1]] else edits.steps(ends[-1])
        ends.append(steps[0].heard.start if steps else ends[-1])
    cuts = [
        len(words) if end == count else end and heard.word_at(heard.tokens[end].start)
        for end in reversed(ends)
    ]
    return [list(words[start:end]) for start, end in pairwise([0, *cuts])][: len(texts)]


@lru_cache(maxsize=1024)
def keys_offered(text: str, language: str = "en") -> frozenset[str]:
    """The keys that a prompt invites. "Press 10" offers "10"."""
    literal = [item for item in template(text, language) if isinstance(item, Token)]
    words = [
        "".join(token.text for token in group)
        for _, group in groupby(literal, lambda t: t.start if t.text.isdigit() else t)
    ]
    keys = {word for word in words if word in ("*", "#")}
    if base_language(language) != "en":
        return frozenset(keys | {word for word in words if word.isdigit() and len(word) == 1})
    words = [word for word in words if word not in ("the", "number", "either")]
    menu = not KEY_VERBS.isdisjoint(words)
    at, end = 0, len(words)
    words += ["", "", ""]
    while at < end:
        key, invited = DIGIT_HOMOPHONES.get(words[at], words[at]), words[at - 1] in KEY_VERBS
        written = key == words[at]
        at += 1
        if not key.isdigit():
            continue
        while written and words[at].isdigit() and not _leads_to_option(words, at, invited):
            key += words[at]
            at += 1
        leads = _leads_to_option(words, at, invited)
        listed = menu and (leads or words[at] == "key") and len(key) == 1
        if (invited or listed) and words[at] not in ("digit", "digits"):
            keys.add(key)
            at += leads
    return frozenset(keys)


def _leads_to_option(words: list[str], at: int, invited: bool) -> bool:
    """Whether this is the "for" or "to" after a key, perhaps heard as a digit."""
    word, following = words[at : at + 2]
    if word.isdigit() and following in _LEADS_TO_OPTION - {"2", "4"} | KEY_VERBS:
        return False
    return (word in _LEADS_TO_OPTION and following.isalpha()) or (invited and word in ("for", "to"))
