from typing import Literal

MissReason = Literal["clock_not_set", "could_not_launch", "daemon_down", "still_running"]

MISS_REASON_VALUES: set[MissReason] = {
    "clock_not_set",
    "could_not_launch",
    "daemon_down",
    "still_running",
}


def check_miss_reason(value: str) -> MissReason:
    if value in MISS_REASON_VALUES:
        return value
    raise TypeError(f"Unexpected value {value!r}. Expected one of {MISS_REASON_VALUES!r}")
