"""The verdict on a prompt from its transcript alone."""

from collections.abc import Sequence
from dataclasses import replace

from dialproof.ivr.text.align import ratio
from dialproof.ivr.text.expected import Difference, Expected, Judgement, Match, Word
from dialproof.ivr.text.meaning import SLIPS, Kind
from dialproof.ivr.text.spans import Comparison, Span, doubtful

_MOST_REASONS = 6


def compare(expected: Expected, words: Sequence[Word]) -> Judgement:
    comparison = Comparison(expected, words)
    spans = [
        replace(span, verdict="unsure", why="they sound alike") if doubtful(span) else span
        for span in comparison.spans
    ]
    return conclude(comparison, spans)


def score(comparison: Comparison, spans: Sequence[Span]) -> float:
    """The similarity once slips are put right. A span that is unsure counts as a slip."""
    heard = [token.text for token in comparison.heard.tokens]
    wanted = list(heard)
    for span in reversed(spans):
        if span.kind not in SLIPS and span.verdict != "unsure":
            written = [token.text for token in comparison.wanted(span.expected)]
            slot = [comparison.written(span.expected)] if span.kind is Kind.SLOT else []
            wanted[span.heard.start : span.heard.stop] = written + slot
    return ratio(wanted, heard)


def conclude(comparison: Comparison, spans: Sequence[Span]) -> Judgement:
    heard, threshold = comparison.heard, comparison.expected.threshold
    differences = tuple(
        Difference(
            comparison.written(span.expected),
            heard.text[slice(*heard.characters(span.heard))],
            span.verdict,
            span.why,
            *heard.samples(span.heard),
        )
        for span in spans
    )
    if not heard.tokens:
        return Judgement("mismatch", 0.0, heard.text, "No words were heard.", differences)
    similarity = score(comparison, spans)
    verdicts = {span.verdict for span in spans}
    verdict: Match
    if "mismatch" in verdicts:
        verdict, why = "mismatch", _explain([d for d in differences if d.verdict == "mismatch"])
    elif similarity < threshold:
        verdict = "mismatch"
        why = f"The wording scores {similarity:.2f}, under the threshold of {threshold:g}. "
        why += _explain(differences)
    elif "unsure" in verdicts:
        verdict, why = "unsure", _explain([d for d in differences if d.verdict == "unsure"])
    else:
        verdict, why = "match", _explain(differences) or "Every word was heard as expected."
    captured = tuple(comparison.captured)
    return Judgement(verdict, round(similarity, 3), heard.text, why, differences, captured)


def _explain(differences: Sequence[Difference]) -> str:
    reasons = []
    for each in differences[:_MOST_REASONS]:
        if not each.heard:
            what = f'Did not hear "{each.expected}"'
        elif not each.expected:
            what = f'Also heard "{each.heard}"'
        else:
            what = f'Heard "{each.heard}" for "{each.expected}"'
        reasons.append(f"{what}: {each.why}.")
    if len(differences) > _MOST_REASONS:
        reasons.append(f"And {len(differences) - _MOST_REASONS} more.")
    return " ".join(reasons)
