"""Blanks secrets and sensitive slots in a call's text and audio, before anything is stored."""

from collections import Counter
from collections.abc import Collection, Sequence

from dialproof.ivr.audio.pcm import samples
from dialproof.ivr.flow.model import Flow
from dialproof.ivr.record.call import CallRecord, Recording, Span, Visit
from dialproof.ivr.text.expected import Captured, Word, text_of
from dialproof.ivr.text.normal import tokens

BLANK = "[blanked]"
# The latest that our own tones come back.
_ECHO = samples(0.5)
# Word times are rough.
_SLACK = samples(0.25)
# This many digits of a secret in a row are a read-back, even if others were misheard.
_GIVEAWAY = 3


def redact(record: CallRecord, recording: Recording, flow: Flow, secrets: Collection[str]) -> None:
    """`secrets` are the keys of those that the call may have sent."""
    sent = [key for key in record.keys if key.kind == "secret"]
    for key in sent:
        end = key.end_sample + _ECHO
        recording.sent[key.start_sample : end] = 0
        # A prompt may begin within the echo. It is kept, as heard with the echo taken out.
        starts = (v.start_sample for v in record.walk if v.checked_by and v.end_sample > end)
        resume = min(max(next(starts, end), key.end_sample + _SLACK // 2), end)
        recording.heard[key.start_sample : resume] = 0
        recording.received[key.start_sample : end] = recording.heard[key.start_sample : end]

    spans: list[Span] = []
    for visit in record.walk:
        after_secret = any(key.start_sample < visit.end_sample for key in sent)
        spans += _redact_visit(visit, flow, secrets if after_secret else ())
    if sent or any(node.sensitive for node in flow.nodes):
        # Whatever came after the last graded prompt has not been looked at.
        graded = max((visit.end_sample for visit in record.walk if visit.checked_by), default=0)
        spans.append((graded + _SLACK, len(recording.received)))
    for start, end in spans:
        recording.received[max(start, 0) : end] = 0
        recording.heard[max(start, 0) : end] = 0


def _redact_visit(visit: Visit, flow: Flow, secrets: Collection[str]) -> list[Span]:
    node = flow.by_id[visit.node]
    private = {name for name, rule in node.prompt_variables.items() if rule.sensitive}
    spans = []
    if visit.is_right and private:
        values = [value for value in visit.captured if value.name in private]
        spans = [_around(value, visit.words) for value in values]
        visit.words = _without(visit.words, values)
        visit.heard = text_of(visit.words)
        visit.why, visit.differences = visit.why if visit.only_late else "The words match.", []
        visit.captured = [
            Captured(c.name, BLANK, c.start_sample, c.end_sample) if c in values else c
            for c in visit.captured
        ]
    # In a prompt that did not match, there is no telling where the value lies.
    others = [flow.by_id[visit.heard_node]] if visit.heard_node else []
    unplaced = not visit.is_right and (
        any(n.sensitive for n in (node, *others)) or _has_stray_value(visit, flow)
    )
    texts = (visit.heard, text_of(visit.words))
    if visit.heard and (unplaced or reads_back(texts, secrets, flow.language_code)):
        if not visit.heard_node and visit.checked_by and visit.kind in (None, "wording"):
            outcome = {"passed": "match", "failed": "differ"}.get(visit.status, "are in doubt")
            visit.why = f"The words {outcome}. They may hold a secret, so they are blanked."
        visit.heard, visit.words, visit.differences, visit.captured = BLANK, [], [], []
    elif not (unplaced and visit.end_sample):
        return spans
    visit.approvable = False
    return [(visit.start_sample, visit.end_sample)]


def _has_stray_value(visit: Visit, flow: Flow) -> bool:
    """A balance may come in words that fit no node. One changed key is no such value."""
    if not any(node.sensitive for node in flow.nodes):
        return False
    heard, expected = (_digits(t, flow.language_code) for t in (visit.heard, visit.expected))
    return (Counter(heard) - Counter(expected)).total() > 1


def _digits(text: str, language: str) -> str:
    return "".join(filter(str.isdigit, "".join(tokens(text, language))))


def _around(value: Captured, words: Sequence[Word]) -> Span:
    """From the word before the value to the word after, so that no syllable of it is left."""
    before = [w.end_sample for w in words if w.middle_sample < value.start_sample]
    after = [w.start_sample for w in words if w.middle_sample > value.end_sample]
    start = min(value.start_sample, max(before, default=value.start_sample))
    end = max(value.end_sample, min(after, default=value.end_sample + _SLACK))
    return start - _SLACK, end + _SLACK


def _without(words: Sequence[Word], values: Sequence[Captured]) -> list[Word]:
    kept: list[Word] = []
    for word in words:
        at = word.middle_sample
        value = next((v for v in values if v.start_sample <= at <= v.end_sample), None)
        safe = Word(BLANK, value.start_sample, value.end_sample) if value else word
        if not kept or kept[-1] != safe:
            kept.append(safe)
    return kept


def reads_back(texts: Sequence[str], secrets: Collection[str], language: str) -> bool:
    heard = [_digits(text, language) for text in texts]
    for secret in filter(None, (_digits(keys, language) for keys in secrets)):
        runs = (secret[at : at + _GIVEAWAY] for at in range(max(1, len(secret) - _GIVEAWAY + 1)))
        if any(run in text for run in runs for text in heard):
            return True
    return False
