from typing import Literal

MetricResourceReportingMethodType0 = Literal["all_criteria_met", "count_of_criteria_met", "percentage_of_criteria_met"]

METRIC_RESOURCE_REPORTING_METHOD_TYPE_0_VALUES: set[MetricResourceReportingMethodType0] = {
    "all_criteria_met",
    "count_of_criteria_met",
    "percentage_of_criteria_met",
}


def check_metric_resource_reporting_method_type_0(value: str) -> MetricResourceReportingMethodType0:
    if value in METRIC_RESOURCE_REPORTING_METHOD_TYPE_0_VALUES:
        return value
    raise TypeError(f"Unexpected value {value!r}. Expected one of {METRIC_RESOURCE_REPORTING_METHOD_TYPE_0_VALUES!r}")
