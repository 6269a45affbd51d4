from typing import Literal

PastRunStatusType0 = Literal["CANCELLED", "COMPLETED", "FAILED", "IN PROGRESS", "IN QUEUE"]

PAST_RUN_STATUS_TYPE_0_VALUES: set[PastRunStatusType0] = {
    "CANCELLED",
    "COMPLETED",
    "FAILED",
    "IN PROGRESS",
    "IN QUEUE",
}


def check_past_run_status_type_0(value: str) -> PastRunStatusType0:
    if value in PAST_RUN_STATUS_TYPE_0_VALUES:
        return value
    raise TypeError(f"Unexpected value {value!r}. Expected one of {PAST_RUN_STATUS_TYPE_0_VALUES!r}")
