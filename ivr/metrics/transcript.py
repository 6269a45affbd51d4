"""A call record as a conversation."""

from collections.abc import Sequence
from dataclasses import dataclass

from dialproof.ivr.record.call import CallRecord, Visit
from dialproof.ivr.record.conversation import EndReason, Role, ToolCall
from dialproof.ivr.text.slots import slots_in

_END_REASONS: dict[str, EndReason] = {
    "hangup": "AGENT_DISCONNECTED",
    "silence": "IDLE_TIMEOUT",
    "not_answered": "UNKNOWN",
}


@dataclass(frozen=True)
class Message:
    role: Role
    content: str
    start_sample: int
    end_sample: int
    # The flow's own spelling, where those very words were heard: "Press 1" for "press one".
    written: str = ""
    tool_calls: Sequence[ToolCall] = ()


def transcript(record: CallRecord) -> list[Message]:
    """A prompt that was known by its sound says what its approved recording says."""
    if record.conversation:
        return [
            Message(t.role, t.content, t.start_sample, t.end_sample, tool_calls=t.tool_calls)
            for t in record.conversation.turns
        ]
    messages = [
        Message("assistant", text, visit.start_sample, visit.end_sample, _written(visit))
        for visit in record.walk
        if visit.checked_by
        if (text := visit.heard or (visit.expected if visit.is_right else ""))
    ]
    messages += [
        Message("user", key.text, key.start_sample, key.end_sample)
        for key in record.keys
        if key.kind != "wait"
    ]
    return sorted(messages, key=lambda message: message.start_sample)


def _written(visit: Visit) -> str:
    is_word_for_word = visit.is_right and visit.score in (None, 1) and not slots_in(visit.expected)
    return visit.expected if is_word_for_word else ""


def end_reason(record: CallRecord) -> EndReason:
    if record.conversation:
        return record.conversation.end_reason
    if record.verdict == "not_run":
        return "UNKNOWN"
    if record.verdict == "pass" or any(v.status in ("passed", "unsure") for v in record.walk[-1:]):
        return "SCRIPT_COMPLETED"
    if record.tester_fault:
        return "DURATION_LIMIT" if record.reached_limit else "PIPELINE_ERROR"
    walked = [visit for visit in record.walk if visit.status != "not_visited"]
    if not (walked and walked[-1].kind):
        return "UNKNOWN"
    return _END_REASONS.get(walked[-1].kind, "SCRIPT_DIVERGED")
