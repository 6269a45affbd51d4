"""How strong the evidence must be before a difference is put down to the engine.

The limits are in nats in favour of the heard words. Under the first a span is a slip, over the
second it is a real change, and between them the audio does not settle it.
"""

from statistics import mean, median

from dialproof.ivr.grading.second_look import Evidence
from dialproof.ivr.text.expected import Match
from dialproof.ivr.text.languages import negations
from dialproof.ivr.text.meaning import REVERSALS, Kind
from dialproof.ivr.text.normal import spoken
from dialproof.ivr.text.numbers import ORDINAL
from dialproof.ivr.text.sounds import sound_of
from dialproof.ivr.text.spans import Comparison, Span, doubtful
from dialproof.ivr.text.spelling import familiar

# Words less alike than this are not mistaken for one another twice.
_CONFUSABLE = 0.3
_ALIKE = 0.5
_RUN_ON = 0.65
_RHYME = 0.75
_GUESSED = 0.3
_CONFIDENT = 0.5
_CERTAIN = 0.9
_STEM = 4
# An engine is seldom confident of a word or two, however clear they are.
_FEWEST_TO_TELL = 4


def verdict_on(comparison: Comparison, span: Span, evidence: Evidence) -> Match:
    verdict = _weighed(comparison, span, evidence)
    if verdict == "mismatch" and _under(evidence, 12) and _is_guesswork(comparison, span):
        return "unsure"
    return verdict


def _is_guesswork(comparison: Comparison, span: Span) -> bool:
    """The engine made little of the whole prompt, and least of this place: no grounds for blame."""
    heard = comparison.heard
    around = range(max(0, span.heard.start - 1), min(len(heard.tokens), span.heard.stop + 1))
    return (
        len(heard.words) >= _FEWEST_TO_TELL
        and median(word.confidence for word in heard.words) < _CONFIDENT
        and min(word.confidence for word in heard.words_of(span.heard or around)) < _GUESSED
    )


def _weighed(comparison: Comparison, span: Span, evidence: Evidence) -> Match:
    if span.kind is Kind.SLOT:
        # A value is never passed on odds alone, but neither is the menu blamed on thin ones.
        # Odds count for less where the engine guessed at the value, and then heard another.
        words = comparison.heard.words_of(span.heard) if span.heard else []
        is_guess = not evidence.steady and any(word.confidence < _GUESSED for word in words)
        return "unsure" if evidence.agrees or _under(evidence, 9 if is_guess else 3) else "mismatch"
    if span.kind is Kind.REWORDED:
        # Hearing the same rewording twice confirms it, and leaves it to the threshold.
        slip = 4 if span.heard else 0
        return "match" if not evidence.again or _under(evidence, slip) else "mismatch"
    if not span.heard:
        return _missing(comparison, span, evidence)
    if not span.expected:
        return _added(comparison, span, evidence)
    return _replaced(comparison, span, evidence)


def _under(evidence: Evidence, limit: float) -> bool:
    return evidence.odds is not None and evidence.odds < limit


def _between(evidence: Evidence, slip: float, change: float) -> Match:
    if _under(evidence, slip):
        return "match"
    return "unsure" if _under(evidence, change) else "mismatch"


def _missing(comparison: Comparison, span: Span, evidence: Evidence) -> Match:
    """An engine finds a likely word plausible even if it was never said, so it must be heard."""
    if evidence.agrees:
        return "match" if evidence.odds is None or evidence.odds < 6 else "unsure"
    # "Press 2 to listen" is often written with one "to".
    following = comparison.got(range(span.heard.start, span.heard.start + 1))
    sides = comparison.wanted(span.expected), following
    if len({sound_of(side, comparison.expected.language) for side in sides}) == 1:
        return _between(evidence, 2, 5)
    return "unsure" if span.kind is not Kind.CUT_OFF and _under(evidence, 1) else "mismatch"


def _added(comparison: Comparison, span: Span, evidence: Evidence) -> Match:
    """Leaving words out costs an engine little, so the first hearing must have been weak too."""
    weak = mean(word.confidence for word in comparison.heard.words_of(span.heard)) < _CONFIDENT
    if not evidence.agrees:
        return _between(evidence, -10, 1) if weak and len(span.heard) == 1 else "mismatch"
    brief = len(span.heard) == 1 and span.expected.stop < len(comparison.items)
    return "match" if (weak or brief) and _under(evidence, 0 if not weak else 2) else "unsure"


def _replaced(comparison: Comparison, span: Span, evidence: Evidence) -> Match:
    if evidence.odds is None:
        if evidence.agrees:
            return "match"
        alike = doubtful(span) or (span.likeness >= _ALIKE and span.kind is Kind.WORD)
        return "unsure" if alike else "mismatch"
    confidence = min(word.confidence for word in comparison.heard.words_of(span.heard))
    if _is_contrast(comparison, span) or any(each.kind in REVERSALS for each in evidence.again):
        if evidence.agrees:
            return _between(evidence, 1.5, 6)
        return _between(evidence, -1, 5 if confidence < _GUESSED and not evidence.steady else 2)
    if _are_rhyming_letters(comparison, span):
        return _between(evidence, 2, 18)
    if _is_garbled_key(comparison, span):
        return _between(evidence, 10, 14)
    if evidence.agrees:
        return _between(evidence, 3 + 5 * span.likeness, 12)
    if evidence.steady and _is_lone_word(comparison, span):
        return _between(evidence, 0, 3.5)
    likeness = max(span.likeness, *(each.likeness for each in evidence.again))
    if likeness < _CONFUSABLE:
        slip, change = -2.0, 3.0
    elif span.kind is Kind.INFLECTION:
        slip, change = 4, 9
    else:
        slip, change = 1 + 4 * likeness, 3 + 6 * likeness
    if span.likeness >= _ALIKE:
        allowance = _signs_of_mishearing(comparison, span)
        slip, change = slip + allowance, change + allowance
    change += 1.5 * ((confidence < _CONFIDENT) - (confidence > _CERTAIN))
    if not evidence.steady and likeness >= _CONFUSABLE:
        # Two hearings that differ from each other are poor grounds for blaming the menu.
        slip, change = slip + 0.5, change + (6 if confidence < _GUESSED else 1.5)
    return _between(evidence, slip, change)


def _signs_of_mishearing(comparison: Comparison, span: Span) -> float:
    """In nats. An edited prompt has a real word in place of another, which these are not."""
    language = comparison.expected.language
    wanted, got = comparison.wanted(span.expected), comparison.got(span.heard)
    counts = [sum(len(token.said.split()) for token in side) for side in (wanted, got)]
    unfamiliar = not all(familiar(token.text, language) for token in (*wanted, *got))
    # Several words that all sound much the same, such as "the port" for "support".
    run_on = max(counts) > 1 and span.likeness >= _RUN_ON and span.kind is not Kind.NUMBER
    return min(4, 2 * unfamiliar + min(3, max(counts)) * run_on)


def _is_garbled_key(comparison: Comparison, span: Span) -> bool:
    """Such as "free" for "three". No menu is edited to put a key's rhyme in its place."""
    got = comparison.got(span.heard)
    return (
        span.likeness >= _RHYME
        and [token.is_key for token in comparison.wanted(span.expected)] == [True]
        and not any(t.is_key or t.text in negations(comparison.expected.language) for t in got)
    )


def _is_lone_word(comparison: Comparison, span: Span) -> bool:
    """The prompt is one word and another begins the same way, as "minute" and "minutes" do.

    No other word vouches for the prompt, and its ending is all that tells it from the other.
    """
    language = comparison.expected.language
    written = comparison.written(range(len(comparison.items)))
    sides = spoken(written, language), spoken(comparison.heard.text, language)
    if any(len(side) != 1 or not familiar(side[0], language) for side in sides):
        return False
    (one,), (other,) = sides
    # A phone line all but removes the "th" of an ordinal.
    ordinal = any(token.text == ORDINAL for token in comparison.wanted(span.expected))
    return one[:_STEM] == other[:_STEM] and not ordinal


def _are_rhyming_letters(comparison: Comparison, span: Span) -> bool:
    """A phone line leaves little of what tells B, D and V apart."""
    both = [*comparison.wanted(span.expected), *comparison.got(span.heard)]
    letters = [len(token.text) == 1 and token.text.isalpha() for token in both]
    return letters == [True, True] and span.likeness >= _ALIKE


def _is_contrast(comparison: Comparison, span: Span) -> bool:
    """The heard words are what a broken menu would say: another key, a negation, an opposite."""
    if span.kind is Kind.NUMBER:
        sides = comparison.wanted(span.expected), comparison.got(span.heard)
        return all(any(token.is_key for token in side) for side in sides)
    return span.kind in REVERSALS
