from typing import Literal

MetricResourceSuccessEndReasonsType0Item = Literal[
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

METRIC_RESOURCE_SUCCESS_END_REASONS_TYPE_0_ITEM_VALUES: set[MetricResourceSuccessEndReasonsType0Item] = {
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


def check_metric_resource_success_end_reasons_type_0_item(value: str) -> MetricResourceSuccessEndReasonsType0Item:
    if value in METRIC_RESOURCE_SUCCESS_END_REASONS_TYPE_0_ITEM_VALUES:
        return value
    raise TypeError(
        f"Unexpected value {value!r}. Expected one of {METRIC_RESOURCE_SUCCESS_END_REASONS_TYPE_0_ITEM_VALUES!r}"
    )
