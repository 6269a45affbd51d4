from typing import Literal

RerunStatus = Literal["ENQUEUE_FAILED", "NOT_FOUND", "QUEUED"]

RERUN_STATUS_VALUES: set[RerunStatus] = {
    "ENQUEUE_FAILED",
    "NOT_FOUND",
    "QUEUED",
}


def check_rerun_status(value: str) -> RerunStatus:
    if value in RERUN_STATUS_VALUES:
        return value
    raise TypeError(f"Unexpected value {value!r}. Expected one of {RERUN_STATUS_VALUES!r}")
