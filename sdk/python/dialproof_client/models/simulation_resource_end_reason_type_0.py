from typing import Literal

SimulationResourceEndReasonType0 = Literal[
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

SIMULATION_RESOURCE_END_REASON_TYPE_0_VALUES: set[SimulationResourceEndReasonType0] = {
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


def check_simulation_resource_end_reason_type_0(value: str) -> SimulationResourceEndReasonType0:
    if value in SIMULATION_RESOURCE_END_REASON_TYPE_0_VALUES:
        return value
    raise TypeError(f"Unexpected value {value!r}. Expected one of {SIMULATION_RESOURCE_END_REASON_TYPE_0_VALUES!r}")
