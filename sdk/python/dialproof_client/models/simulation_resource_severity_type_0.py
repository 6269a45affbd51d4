from typing import Literal

SimulationResourceSeverityType0 = Literal["CRITICAL", "HIGH", "LOW", "MEDIUM"]

SIMULATION_RESOURCE_SEVERITY_TYPE_0_VALUES: set[SimulationResourceSeverityType0] = {
    "CRITICAL",
    "HIGH",
    "LOW",
    "MEDIUM",
}


def check_simulation_resource_severity_type_0(value: str) -> SimulationResourceSeverityType0:
    if value in SIMULATION_RESOURCE_SEVERITY_TYPE_0_VALUES:
        return value
    raise TypeError(f"Unexpected value {value!r}. Expected one of {SIMULATION_RESOURCE_SEVERITY_TYPE_0_VALUES!r}")
