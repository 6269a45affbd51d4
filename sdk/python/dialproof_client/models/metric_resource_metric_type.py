from typing import Literal

MetricResourceMetricType = Literal[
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

METRIC_RESOURCE_METRIC_TYPE_VALUES: set[MetricResourceMetricType] = {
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


def check_metric_resource_metric_type(value: str) -> MetricResourceMetricType:
    if value in METRIC_RESOURCE_METRIC_TYPE_VALUES:
        return value
    raise TypeError(f"Unexpected value {value!r}. Expected one of {METRIC_RESOURCE_METRIC_TYPE_VALUES!r}")
