from typing import Literal

SystemHealthState = Literal["failing", "healthy", "stale", "unknown"]

SYSTEM_HEALTH_STATE_VALUES: set[SystemHealthState] = {
    "failing",
    "healthy",
    "stale",
    "unknown",
}


def check_system_health_state(value: str) -> SystemHealthState:
    if value in SYSTEM_HEALTH_STATE_VALUES:
        return value
    raise TypeError(f"Unexpected value {value!r}. Expected one of {SYSTEM_HEALTH_STATE_VALUES!r}")
