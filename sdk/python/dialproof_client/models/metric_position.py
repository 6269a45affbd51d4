from typing import Literal

MetricPosition = Literal["any", "first", "last"]

METRIC_POSITION_VALUES: set[MetricPosition] = {
    "any",
    "first",
    "last",
}


def check_metric_position(value: str) -> MetricPosition:
    if value in METRIC_POSITION_VALUES:
        return value
    raise TypeError(f"Unexpected value {value!r}. Expected one of {METRIC_POSITION_VALUES!r}")
