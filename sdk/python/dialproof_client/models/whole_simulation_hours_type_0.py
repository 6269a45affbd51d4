from typing import Literal

WholeSimulationHoursType0 = Literal["closed", "holiday", "open"]

WHOLE_SIMULATION_HOURS_TYPE_0_VALUES: set[WholeSimulationHoursType0] = {
    "closed",
    "holiday",
    "open",
}


def check_whole_simulation_hours_type_0(value: str) -> WholeSimulationHoursType0:
    if value in WHOLE_SIMULATION_HOURS_TYPE_0_VALUES:
        return value
    raise TypeError(f"Unexpected value {value!r}. Expected one of {WHOLE_SIMULATION_HOURS_TYPE_0_VALUES!r}")
