"""Completes the record of a call that is over: whose fault, measurements, blanking, verdict."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

from dialproof.ivr.audio.levels import measure
from dialproof.ivr.audio.pcm import samples, seconds
from dialproof.ivr.audio.piece import MARGIN
from dialproof.ivr.grading.adherence import grade
from dialproof.ivr.grading.blame import excuse, withdraw
from dialproof.ivr.record.call import CallRecord, Input, Measurements, Recording
from dialproof.ivr.record.redact import redact
from dialproof.ivr.walker import outcomes
from dialproof.ivr.walker.call import Call
from dialproof.ivr.walker.tester import Tester
from dialproof.ivr.walker.turn import Turn


@dataclass(frozen=True)
class Outcome:
    record: CallRecord
    recording: Recording
    # The line must be reopened before it is used again.
    line_failed: bool
    # Typing ahead may have caused what went wrong, so the path needs a full walk.
    redial: bool


def conclude(
    record: CallRecord,
    call: Call,
    turns: Sequence[Turn],
    tester: Tester,
    *,
    line_failed: bool,
    redial: bool,
) -> Outcome:
    """Blocks."""
    record.events = call.events
    record.sounds = [(p.start_sample + MARGIN, p.end_sample - MARGIN) for p in call.pieces]
    record.reached_limit = call.now >= samples(tester.timing.max_call_s)
    record.line_seconds = seconds(call.ending.end_sample if call.ending else call.now)
    if recogniser := tester.grader.recogniser:
        record.engine, record.model = recogniser.engine, recogniser.model
    if line_failed:
        call.note_dead_line()
    outcomes.check_in_service(record.walk, call.ending)
    for turn in turns:
        since = turn.key.start_sample if turn.key else turn.start_sample or call.unanswered_until
        outcomes.check_cut_off(record.walk, call, turn)
        for visit in record.walk[turn.leg.span]:
            if redial and visit.is_in_doubt and turn is turns[-1]:
                withdraw(record, visit, str(record.tester_fault))
            elif fault := excuse(visit, turn.key, call.events, (since, turn.over_at)):
                withdraw(record, visit, fault)
    recording = call.recording()
    record.measurements = _measure(record, call, recording)
    redact(record, recording, tester.grader.flow, tester.secrets.values())
    grade(record)
    # A second call must not hide what this one found before it typed ahead.
    return Outcome(record, recording, line_failed, redial and record.verdict != "fail")


def rejected_secrets(record: CallRecord, turns: Sequence[Turn]) -> set[str]:
    secrets = (key for key in record.keys if key.kind == "secret")
    return {key.text.strip("<>").lower() for key in secrets if not _is_accepted(key, record, turns)}


def _is_accepted(key: Input, record: CallRecord, turns: Sequence[Turn]) -> bool:
    """Only the right answer shows that. A rejection that we missed would lock the account too."""
    turn = next((turn for turn in turns if turn.key is key), None)
    return turn is not None and all(
        visit.is_right or (visit.status == "not_visited" and share.state == "absent")
        for visit, share in zip(record.walk[turn.leg.span], turn.reading.shares, strict=True)
    )


def _measure(record: CallRecord, call: Call, recording: Recording) -> Measurements:
    found = Measurements.of(measure(recording.heard, call.pieces), call.answered_at)
    found.longest_silence_seconds = _longest_silence(record, call)
    return found


def _longest_silence(record: CallRecord, call: Call) -> float | None:
    """Dead air that a caller would sit through: not ringing, nor a menu that waits for us."""
    if call.answered_at is None:
        return None
    sounds = [(call.answered_at, call.answered_at), *record.sounds]
    if any(visit.kind == "silence" and not visit.only_late for visit in record.walk):
        sounds.append((call.now, call.now))
    longest = 0
    for (_, start), (end, _) in itertools.pairwise(sounds):
        keys = [key for key in record.keys if start <= key.start_sample < end]
        if not (any(k.kind == "wait" for k in keys) or any(start < r < end for r in call.rings)):
            longest = max(longest, end - max([start, *(key.end_sample for key in keys)]))
    return seconds(longest)
