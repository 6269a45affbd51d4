from typing import Literal

ConversationEndReason = Literal[
    "AGENT_DISCONNECTED",
    "AGENT_END_CUE",
    "AUDIO_UPLOAD_PLAYBACK_COMPLETED",
    "DURATION_LIMIT",
    "IDLE_TIMEOUT",
    "PERSONA_DISCONNECTED",
    "PIPELINE_ERROR",
    "REPETITION_LOOP",
    "SCRIPT_COMPLETED",
    "SCRIPT_DIVERGED",
    "UNKNOWN",
]

CONVERSATION_END_REASON_VALUES: set[ConversationEndReason] = {
    "AGENT_DISCONNECTED",
    "AGENT_END_CUE",
    "AUDIO_UPLOAD_PLAYBACK_COMPLETED",
    "DURATION_LIMIT",
    "IDLE_TIMEOUT",
    "PERSONA_DISCONNECTED",
    "PIPELINE_ERROR",
    "REPETITION_LOOP",
    "SCRIPT_COMPLETED",
    "SCRIPT_DIVERGED",
    "UNKNOWN",
}


def check_conversation_end_reason(value: str) -> ConversationEndReason:
    if value in CONVERSATION_END_REASON_VALUES:
        return value
    raise TypeError(f"Unexpected value {value!r}. Expected one of {CONVERSATION_END_REASON_VALUES!r}")
