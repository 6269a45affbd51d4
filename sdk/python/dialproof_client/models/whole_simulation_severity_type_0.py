from typing import Literal

WholeSimulationSeverityType0 = Literal["CRITICAL", "HIGH", "LOW", "MEDIUM"]

WHOLE_SIMULATION_SEVERITY_TYPE_0_VALUES: set[WholeSimulationSeverityType0] = {
    "CRITICAL",
    "HIGH",
    "LOW",
    "MEDIUM",
}


def check_whole_simulation_severity_type_0(value: str) -> WholeSimulationSeverityType0:
    if value in WHOLE_SIMULATION_SEVERITY_TYPE_0_VALUES:
        return value
    raise TypeError(f"Unexpected value {value!r}. Expected one of {WHOLE_SIMULATION_SEVERITY_TYPE_0_VALUES!r}")
