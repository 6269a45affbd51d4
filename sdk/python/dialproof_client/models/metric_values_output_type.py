from typing import Literal

MetricValuesOutputType = Literal["float", "string"]

METRIC_VALUES_OUTPUT_TYPE_VALUES: set[MetricValuesOutputType] = {
    "float",
    "string",
}


def check_metric_values_output_type(value: str) -> MetricValuesOutputType:
    if value in METRIC_VALUES_OUTPUT_TYPE_VALUES:
        return value
    raise TypeError(f"Unexpected value {value!r}. Expected one of {METRIC_VALUES_OUTPUT_TYPE_VALUES!r}")
