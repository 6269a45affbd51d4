from typing import Literal

PatchMetricsMetricIdBodyMetricType = Literal[
    "METRIC_CATEGORICAL",
    "METRIC_COMPOSITE_EVALUATION",
    "METRIC_CUSTOM_END_REASON",
    "METRIC_IVR_FLOW_ADHERENCE",
    "METRIC_LLM_BINARY",
    "METRIC_METADATA_FIELD",
    "METRIC_NUMERICAL_LLM_JUDGE",
    "METRIC_PAUSE_ANALYSIS",
    "METRIC_TRANSCRIPT_REGEX",
]

PATCH_METRICS_METRIC_ID_BODY_METRIC_TYPE_VALUES: set[PatchMetricsMetricIdBodyMetricType] = {
    "METRIC_CATEGORICAL",
    "METRIC_COMPOSITE_EVALUATION",
    "METRIC_CUSTOM_END_REASON",
    "METRIC_IVR_FLOW_ADHERENCE",
    "METRIC_LLM_BINARY",
    "METRIC_METADATA_FIELD",
    "METRIC_NUMERICAL_LLM_JUDGE",
    "METRIC_PAUSE_ANALYSIS",
    "METRIC_TRANSCRIPT_REGEX",
}


def check_patch_metrics_metric_id_body_metric_type(value: str) -> PatchMetricsMetricIdBodyMetricType:
    if value in PATCH_METRICS_METRIC_ID_BODY_METRIC_TYPE_VALUES:
        return value
    raise TypeError(f"Unexpected value {value!r}. Expected one of {PATCH_METRICS_METRIC_ID_BODY_METRIC_TYPE_VALUES!r}")
