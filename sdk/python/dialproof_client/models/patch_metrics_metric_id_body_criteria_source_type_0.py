from typing import Literal

PatchMetricsMetricIdBodyCriteriaSourceType0 = Literal["metric_metadata", "test_case", "test_case_attribute"]

PATCH_METRICS_METRIC_ID_BODY_CRITERIA_SOURCE_TYPE_0_VALUES: set[PatchMetricsMetricIdBodyCriteriaSourceType0] = {
    "metric_metadata",
    "test_case",
    "test_case_attribute",
}


def check_patch_metrics_metric_id_body_criteria_source_type_0(
    value: str,
) -> PatchMetricsMetricIdBodyCriteriaSourceType0:
    if value in PATCH_METRICS_METRIC_ID_BODY_CRITERIA_SOURCE_TYPE_0_VALUES:
        return value
    raise TypeError(
        f"Unexpected value {value!r}. Expected one of {PATCH_METRICS_METRIC_ID_BODY_CRITERIA_SOURCE_TYPE_0_VALUES!r}"
    )
