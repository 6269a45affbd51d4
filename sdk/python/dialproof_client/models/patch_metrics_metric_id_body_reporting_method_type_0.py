from typing import Literal

PatchMetricsMetricIdBodyReportingMethodType0 = Literal[
    "all_criteria_met", "count_of_criteria_met", "percentage_of_criteria_met"
]

PATCH_METRICS_METRIC_ID_BODY_REPORTING_METHOD_TYPE_0_VALUES: set[PatchMetricsMetricIdBodyReportingMethodType0] = {
    "all_criteria_met",
    "count_of_criteria_met",
    "percentage_of_criteria_met",
}


def check_patch_metrics_metric_id_body_reporting_method_type_0(
    value: str,
) -> PatchMetricsMetricIdBodyReportingMethodType0:
    if value in PATCH_METRICS_METRIC_ID_BODY_REPORTING_METHOD_TYPE_0_VALUES:
        return value
    raise TypeError(
        f"Unexpected value {value!r}. Expected one of {PATCH_METRICS_METRIC_ID_BODY_REPORTING_METHOD_TYPE_0_VALUES!r}"
    )
