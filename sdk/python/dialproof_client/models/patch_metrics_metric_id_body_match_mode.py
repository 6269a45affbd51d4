from typing import Literal

PatchMetricsMetricIdBodyMatchMode = Literal["absence", "presence"]

PATCH_METRICS_METRIC_ID_BODY_MATCH_MODE_VALUES: set[PatchMetricsMetricIdBodyMatchMode] = {
    "absence",
    "presence",
}


def check_patch_metrics_metric_id_body_match_mode(value: str) -> PatchMetricsMetricIdBodyMatchMode:
    if value in PATCH_METRICS_METRIC_ID_BODY_MATCH_MODE_VALUES:
        return value
    raise TypeError(f"Unexpected value {value!r}. Expected one of {PATCH_METRICS_METRIC_ID_BODY_MATCH_MODE_VALUES!r}")
