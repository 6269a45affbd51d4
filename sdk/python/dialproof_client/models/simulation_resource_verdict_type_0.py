from typing import Literal

SimulationResourceVerdictType0 = Literal["error", "fail", "not_run", "pass", "skipped", "unsure"]

SIMULATION_RESOURCE_VERDICT_TYPE_0_VALUES: set[SimulationResourceVerdictType0] = {
    "error",
    "fail",
    "not_run",
    "pass",
    "skipped",
    "unsure",
}


def check_simulation_resource_verdict_type_0(value: str) -> SimulationResourceVerdictType0:
    if value in SIMULATION_RESOURCE_VERDICT_TYPE_0_VALUES:
        return value
    raise TypeError(f"Unexpected value {value!r}. Expected one of {SIMULATION_RESOURCE_VERDICT_TYPE_0_VALUES!r}")
