from typing import Literal

AlertKindType1 = Literal["redial", "target", "threshold", "unverified"]

ALERT_KIND_TYPE_1_VALUES: set[AlertKindType1] = {
    "redial",
    "target",
    "threshold",
    "unverified",
}


def check_alert_kind_type_1(value: str) -> AlertKindType1:
    if value in ALERT_KIND_TYPE_1_VALUES:
        return value
    raise TypeError(f"Unexpected value {value!r}. Expected one of {ALERT_KIND_TYPE_1_VALUES!r}")
