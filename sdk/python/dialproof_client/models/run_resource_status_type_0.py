from typing import Literal

RunResourceStatusType0 = Literal["CANCELLED", "COMPLETED", "FAILED", "IN PROGRESS", "IN QUEUE"]

RUN_RESOURCE_STATUS_TYPE_0_VALUES: set[RunResourceStatusType0] = {
    "CANCELLED",
    "COMPLETED",
    "FAILED",
    "IN PROGRESS",
    "IN QUEUE",
}


def check_run_resource_status_type_0(value: str) -> RunResourceStatusType0:
    if value in RUN_RESOURCE_STATUS_TYPE_0_VALUES:
        return value
    raise TypeError(f"Unexpected value {value!r}. Expected one of {RUN_RESOURCE_STATUS_TYPE_0_VALUES!r}")
