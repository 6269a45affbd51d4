from typing import Literal

VisitCheckedByType0 = Literal["ending", "opening", "recording", "rerecorded", "text"]

VISIT_CHECKED_BY_TYPE_0_VALUES: set[VisitCheckedByType0] = {
    "ending",
    "opening",
    "recording",
    "rerecorded",
    "text",
}


def check_visit_checked_by_type_0(value: str) -> VisitCheckedByType0:
    if value in VISIT_CHECKED_BY_TYPE_0_VALUES:
        return value
    raise TypeError(f"Unexpected value {value!r}. Expected one of {VISIT_CHECKED_BY_TYPE_0_VALUES!r}")
