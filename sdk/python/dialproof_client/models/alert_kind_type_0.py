from typing import Literal

AlertKindType0 = Literal["hangup", "not_answered", "routing", "silence", "wording"]

ALERT_KIND_TYPE_0_VALUES: set[AlertKindType0] = {
    "hangup",
    "not_answered",
    "routing",
    "silence",
    "wording",
}


def check_alert_kind_type_0(value: str) -> AlertKindType0:
    if value in ALERT_KIND_TYPE_0_VALUES:
        return value
    raise TypeError(f"Unexpected value {value!r}. Expected one of {ALERT_KIND_TYPE_0_VALUES!r}")
