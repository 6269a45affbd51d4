from typing import Literal

VisitKindType0 = Literal["hangup", "not_answered", "routing", "silence", "wording"]

VISIT_KIND_TYPE_0_VALUES: set[VisitKindType0] = {
    "hangup",
    "not_answered",
    "routing",
    "silence",
    "wording",
}


def check_visit_kind_type_0(value: str) -> VisitKindType0:
    if value in VISIT_KIND_TYPE_0_VALUES:
        return value
    raise TypeError(f"Unexpected value {value!r}. Expected one of {VISIT_KIND_TYPE_0_VALUES!r}")
