from typing import Literal

MetricResourcePosition = Literal["any", "first", "last"]

METRIC_RESOURCE_POSITION_VALUES: set[MetricResourcePosition] = {
    "any",
    "first",
    "last",
}


def check_metric_resource_position(value: str) -> MetricResourcePosition:
    if value in METRIC_RESOURCE_POSITION_VALUES:
        return value
    raise TypeError(f"Unexpected value {value!r}. Expected one of {METRIC_RESOURCE_POSITION_VALUES!r}")
