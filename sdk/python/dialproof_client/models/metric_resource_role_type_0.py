from typing import Literal

MetricResourceRoleType0 = Literal["agent", "persona"]

METRIC_RESOURCE_ROLE_TYPE_0_VALUES: set[MetricResourceRoleType0] = {
    "agent",
    "persona",
}


def check_metric_resource_role_type_0(value: str) -> MetricResourceRoleType0:
    if value in METRIC_RESOURCE_ROLE_TYPE_0_VALUES:
        return value
    raise TypeError(f"Unexpected value {value!r}. Expected one of {METRIC_RESOURCE_ROLE_TYPE_0_VALUES!r}")
