from typing import Literal

MetricRoleType0 = Literal["agent", "persona"]

METRIC_ROLE_TYPE_0_VALUES: set[MetricRoleType0] = {
    "agent",
    "persona",
}


def check_metric_role_type_0(value: str) -> MetricRoleType0:
    if value in METRIC_ROLE_TYPE_0_VALUES:
        return value
    raise TypeError(f"Unexpected value {value!r}. Expected one of {METRIC_ROLE_TYPE_0_VALUES!r}")
