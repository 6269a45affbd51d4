from typing import Literal

SimulationResourceStatus = Literal["CANCELLED", "COMPLETED", "FAILED", "IN PROGRESS", "IN QUEUE"]

SIMULATION_RESOURCE_STATUS_VALUES: set[SimulationResourceStatus] = {
    "CANCELLED",
    "COMPLETED",
    "FAILED",
    "IN PROGRESS",
    "IN QUEUE",
}


def check_simulation_resource_status(value: str) -> SimulationResourceStatus:
    if value in SIMULATION_RESOURCE_STATUS_VALUES:
        return value
    raise TypeError(f"Unexpected value {value!r}. Expected one of {SIMULATION_RESOURCE_STATUS_VALUES!r}")
