from typing import Literal

PatchMetricsMetricIdBodyRoleType0 = Literal["agent", "persona"]

PATCH_METRICS_METRIC_ID_BODY_ROLE_TYPE_0_VALUES: set[PatchMetricsMetricIdBodyRoleType0] = {
    "agent",
    "persona",
}


def check_patch_metrics_metric_id_body_role_type_0(value: str) -> PatchMetricsMetricIdBodyRoleType0:
    if value in PATCH_METRICS_METRIC_ID_BODY_ROLE_TYPE_0_VALUES:
        return value
    raise TypeError(f"Unexpected value {value!r}. Expected one of {PATCH_METRICS_METRIC_ID_BODY_ROLE_TYPE_0_VALUES!r}")
