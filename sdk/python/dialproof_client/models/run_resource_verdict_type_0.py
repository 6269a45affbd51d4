from typing import Literal

RunResourceVerdictType0 = Literal["error", "fail", "not_run", "pass", "skipped", "unsure"]

RUN_RESOURCE_VERDICT_TYPE_0_VALUES: set[RunResourceVerdictType0] = {
    "error",
    "fail",
    "not_run",
    "pass",
    "skipped",
    "unsure",
}


def check_run_resource_verdict_type_0(value: str) -> RunResourceVerdictType0:
    if value in RUN_RESOURCE_VERDICT_TYPE_0_VALUES:
        return value
    raise TypeError(f"Unexpected value {value!r}. Expected one of {RUN_RESOURCE_VERDICT_TYPE_0_VALUES!r}")
