from typing import Literal

MetricCriteriaSourceType0 = Literal["metric_metadata", "test_case", "test_case_attribute"]

METRIC_CRITERIA_SOURCE_TYPE_0_VALUES: set[MetricCriteriaSourceType0] = {
    "metric_metadata",
    "test_case",
    "test_case_attribute",
}


def check_metric_criteria_source_type_0(value: str) -> MetricCriteriaSourceType0:
    if value in METRIC_CRITERIA_SOURCE_TYPE_0_VALUES:
        return value
    raise TypeError(f"Unexpected value {value!r}. Expected one of {METRIC_CRITERIA_SOURCE_TYPE_0_VALUES!r}")
