from typing import Literal

PatchMetricsMetricIdBodyPosition = Literal["any", "first", "last"]

PATCH_METRICS_METRIC_ID_BODY_POSITION_VALUES: set[PatchMetricsMetricIdBodyPosition] = {
    "any",
    "first",
    "last",
}


def check_patch_metrics_metric_id_body_position(value: str) -> PatchMetricsMetricIdBodyPosition:
    if value in PATCH_METRICS_METRIC_ID_BODY_POSITION_VALUES:
        return value
    raise TypeError(f"Unexpected value {value!r}. Expected one of {PATCH_METRICS_METRIC_ID_BODY_POSITION_VALUES!r}")
