from typing import Literal

LineStatusState = Literal["calling", "fault", "idle"]

LINE_STATUS_STATE_VALUES: set[LineStatusState] = {
    "calling",
    "fault",
    "idle",
}


def check_line_status_state(value: str) -> LineStatusState:
    if value in LINE_STATUS_STATE_VALUES:
        return value
    raise TypeError(f"Unexpected value {value!r}. Expected one of {LINE_STATUS_STATE_VALUES!r}")
