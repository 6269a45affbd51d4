from typing import Literal

PatchMetricsMetricIdBodySuccessEndReasonsType0Item = Literal[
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

PATCH_METRICS_METRIC_ID_BODY_SUCCESS_END_REASONS_TYPE_0_ITEM_VALUES: set[
    PatchMetricsMetricIdBodySuccessEndReasonsType0Item
] = {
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


def check_patch_metrics_metric_id_body_success_end_reasons_type_0_item(
    value: str,
) -> PatchMetricsMetricIdBodySuccessEndReasonsType0Item:
    if value in PATCH_METRICS_METRIC_ID_BODY_SUCCESS_END_REASONS_TYPE_0_ITEM_VALUES:
        return value
    raise TypeError(
        f"Unexpected value {value!r}. Expected one of {PATCH_METRICS_METRIC_ID_BODY_SUCCESS_END_REASONS_TYPE_0_ITEM_VALUES!r}"
    )
