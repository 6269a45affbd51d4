from typing import Literal

WholeSimulationVerdictType0 = Literal["error", "fail", "not_run", "pass", "skipped", "unsure"]

WHOLE_SIMULATION_VERDICT_TYPE_0_VALUES: set[WholeSimulationVerdictType0] = {
    "error",
    "fail",
    "not_run",
    "pass",
    "skipped",
    "unsure",
}


def check_whole_simulation_verdict_type_0(value: str) -> WholeSimulationVerdictType0:
    if value in WHOLE_SIMULATION_VERDICT_TYPE_0_VALUES:
        return value
    raise TypeError(f"Unexpected value {value!r}. Expected one of {WHOLE_SIMULATION_VERDICT_TYPE_0_VALUES!r}")
