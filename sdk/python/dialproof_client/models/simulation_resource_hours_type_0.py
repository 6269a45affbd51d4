from typing import Literal

SimulationResourceHoursType0 = Literal["closed", "holiday", "open"]

SIMULATION_RESOURCE_HOURS_TYPE_0_VALUES: set[SimulationResourceHoursType0] = {
    "closed",
    "holiday",
    "open",
}


def check_simulation_resource_hours_type_0(value: str) -> SimulationResourceHoursType0:
    if value in SIMULATION_RESOURCE_HOURS_TYPE_0_VALUES:
        return value
    raise TypeError(f"Unexpected value {value!r}. Expected one of {SIMULATION_RESOURCE_HOURS_TYPE_0_VALUES!r}")
