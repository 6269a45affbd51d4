from typing import Literal

WholeSimulationEndReasonType0 = Literal[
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

WHOLE_SIMULATION_END_REASON_TYPE_0_VALUES: set[WholeSimulationEndReasonType0] = {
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


def check_whole_simulation_end_reason_type_0(value: str) -> WholeSimulationEndReasonType0:
    if value in WHOLE_SIMULATION_END_REASON_TYPE_0_VALUES:
        return value
    raise TypeError(f"Unexpected value {value!r}. Expected one of {WHOLE_SIMULATION_END_REASON_TYPE_0_VALUES!r}")
