from typing import Literal

ChatResourceEndReasonType0 = Literal[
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

CHAT_RESOURCE_END_REASON_TYPE_0_VALUES: set[ChatResourceEndReasonType0] = {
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


def check_chat_resource_end_reason_type_0(value: str) -> ChatResourceEndReasonType0:
    if value in CHAT_RESOURCE_END_REASON_TYPE_0_VALUES:
        return value
    raise TypeError(f"Unexpected value {value!r}. Expected one of {CHAT_RESOURCE_END_REASON_TYPE_0_VALUES!r}")
