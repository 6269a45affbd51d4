from typing import Literal

MetricResourceCriteriaSourceType0 = Literal["metric_metadata", "test_case", "test_case_attribute"]

METRIC_RESOURCE_CRITERIA_SOURCE_TYPE_0_VALUES: set[MetricResourceCriteriaSourceType0] = {
    "metric_metadata",
    "test_case",
    "test_case_attribute",
}


def check_metric_resource_criteria_source_type_0(value: str) -> MetricResourceCriteriaSourceType0:
    if value in METRIC_RESOURCE_CRITERIA_SOURCE_TYPE_0_VALUES:
        return value
    raise TypeError(f"Unexpected value {value!r}. Expected one of {METRIC_RESOURCE_CRITERIA_SOURCE_TYPE_0_VALUES!r}")
