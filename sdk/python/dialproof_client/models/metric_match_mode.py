from typing import Literal

MetricMatchMode = Literal["absence", "presence"]

METRIC_MATCH_MODE_VALUES: set[MetricMatchMode] = {
    "absence",
    "presence",
}


def check_metric_match_mode(value: str) -> MetricMatchMode:
    if value in METRIC_MATCH_MODE_VALUES:
        return value
    raise TypeError(f"Unexpected value {value!r}. Expected one of {METRIC_MATCH_MODE_VALUES!r}")
