from typing import Literal

VisitStatus = Literal["failed", "not_visited", "passed", "unsure"]

VISIT_STATUS_VALUES: set[VisitStatus] = {
    "failed",
    "not_visited",
    "passed",
    "unsure",
}


def check_visit_status(value: str) -> VisitStatus:
    if value in VISIT_STATUS_VALUES:
        return value
    raise TypeError(f"Unexpected value {value!r}. Expected one of {VISIT_STATUS_VALUES!r}")
