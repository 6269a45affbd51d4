"""A call record as a conversation."""

from dataclasses import dataclass
from typing import Literal

from dialproof.ivr.metrics.definition import EndReason
from dialproof.ivr.record.call import CallRecord

_END_REASONS: dict[str, EndReason] = {
    "hangup": "AGENT_DISCONNECTED",
    "silence": "IDLE_TIMEOUT",
    "not_answered": "UNKNOWN",
}


@dataclass(frozen=True)
class Message:
    role: Literal["assistant", "user"]
    content: str
    start_sample: int
    end_sample: int


def transcript(record: CallRecord) -> list[Message]:
    """A prompt that was known by its sound says what its approved recording says."""
    messages = [
        Message("assistant", text, visit.start_sample, visit.end_sample)
        for visit in record.walk
        if visit.checked_by
        if (text := visit.heard or (visit.expected if visit.status == "passed" else ""))
    ]
    messages += [
        Message("user", key.text, key.start_sample, key.end_sample)
        for key in record.keys
        if key.kind != "wait"
    ]
    return sorted(messages, key=lambda message: message.start_sample)


def end_reason(record: CallRecord) -> EndReason:
    if record.verdict == "not_run":
        return "UNKNOWN"
    last = record.walk[-1]
    if last.status == "passed":
        return "SCRIPT_COMPLETED"
    if record.tester_fault:
        return "DURATION_LIMIT" if record.reached_limit else "PIPELINE_ERROR"
    walked = [visit for visit in record.walk if visit.status != "not_visited"]
    return _END_REASONS.get(walked[-1].kind or "", "SCRIPT_DIVERGED") if walked else "UNKNOWN"
