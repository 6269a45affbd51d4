"""How strong the evidence must be before a difference is put down to the engine.

The limits are in nats in favour of the heard words. Under the first a span is a slip, over the
second it is a real change, and between them the audio does not settle it.
"""

from statistics import mean

from dialproof.ivr.grading.second_look import Evidence
from dialproof.ivr.text.expected import Match
from dialproof.ivr.text.meaning import Kind
from dialproof.ivr.text.spans import Comparison, Span, doubtful

# Words less alike than this are not mistaken for one another twice.
_CONFUSABLE = 0.3
_CONFIDENT = 0.5


def verdict_on(comparison: Comparison, span: Span, evidence: Evidence) -> Match:
    if span.kind is Kind.SLOT:
        return "unsure" if evidence.agrees else "mismatch"
    if span.kind is Kind.REWORDED:
        return "match" if evidence.agrees or _under(evidence, 4) else "mismatch"
    if not span.heard:
        return _missing(span, evidence)
    if not span.expected:
        return _added(comparison, span, evidence)
    return _replaced(comparison, span, evidence)


def _under(evidence: Evidence, limit: float) -> bool:
    return evidence.odds is not None and evidence.odds < limit


def _between(evidence: Evidence, slip: float, change: float) -> Match:
    if _under(evidence, slip):
        return "match"
    return "unsure" if _under(evidence, change) else "mismatch"


def _missing(span: Span, evidence: Evidence) -> Match:
    """An engine finds a likely word plausible even if it was never said, so it must be heard."""
    if evidence.agrees:
        return "match" if evidence.odds is None or evidence.odds < 6 else "unsure"
    return "unsure" if span.kind is not Kind.CUT_OFF and _under(evidence, 1) else "mismatch"


def _added(comparison: Comparison, span: Span, evidence: Evidence) -> Match:
    """Leaving words out costs an engine little, so the first hearing must have been weak too."""
    weak = mean(word.confidence for word in comparison.heard.words_of(span.heard)) < _CONFIDENT
    if not evidence.agrees:
        return "unsure" if weak and len(span.heard) == 1 and _under(evidence, 1) else "mismatch"
    brief = len(span.heard) == 1 and span.expected.stop < len(comparison.items)
    return "match" if (weak or brief) and _under(evidence, 0 if not weak else 2) else "unsure"


def _replaced(comparison: Comparison, span: Span, evidence: Evidence) -> Match:
    if evidence.odds is None:
        if evidence.agrees:
            return "match"
        return (
            "unsure"
            if doubtful(span) or (span.likeness >= 0.5 and span.kind is Kind.WORD)
            else "mismatch"
        )
    if _is_contrast(comparison, span):
        return _between(evidence, 1.5, 6) if evidence.agrees else _between(evidence, -1, 2)
    if evidence.agrees:
        return _between(evidence, 3 + 5 * span.likeness, 12)
    likeness = max(span.likeness, *(each.likeness for each in evidence.again))
    if likeness < _CONFUSABLE:
        return _between(evidence, -2, 3)
    if span.kind is Kind.INFLECTION:
        return _between(evidence, 4, 9)
    return _between(evidence, 1 + 4 * likeness, 3 + 6 * likeness)


def _is_contrast(comparison: Comparison, span: Span) -> bool:
    """The heard words are what a broken menu would say: another key, a negation, an opposite."""
    if span.kind is Kind.NUMBER:
        sides = (
            comparison.wanted(span.expected),
            comparison.heard.tokens[span.heard.start : span.heard.stop],
        )
        return all(any(token.is_key for token in side) for side in sides)
    return span.kind in (Kind.NEGATION, Kind.OPPOSITE, Kind.CRITICAL)
