from typing import Literal

MetricResourceMatchMode = Literal["absence", "presence"]

METRIC_RESOURCE_MATCH_MODE_VALUES: set[MetricResourceMatchMode] = {
    "absence",
    "presence",
}


def check_metric_resource_match_mode(value: str) -> MetricResourceMatchMode:
    if value in METRIC_RESOURCE_MATCH_MODE_VALUES:
        return value
    raise TypeError(f"Unexpected value {value!r}. Expected one of {METRIC_RESOURCE_MATCH_MODE_VALUES!r}")
