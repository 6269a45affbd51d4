from typing import Literal

WholeSimulationStatus = Literal["CANCELLED", "COMPLETED", "FAILED", "IN PROGRESS", "IN QUEUE"]

WHOLE_SIMULATION_STATUS_VALUES: set[WholeSimulationStatus] = {
    "CANCELLED",
    "COMPLETED",
    "FAILED",
    "IN PROGRESS",
    "IN QUEUE",
}


def check_whole_simulation_status(value: str) -> WholeSimulationStatus:
    if value in WHOLE_SIMULATION_STATUS_VALUES:
        return value
    raise TypeError(f"Unexpected value {value!r}. Expected one of {WHOLE_SIMULATION_STATUS_VALUES!r}")
