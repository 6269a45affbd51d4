from typing import Literal

SideVerdictType0 = Literal["error", "fail", "not_run", "pass", "skipped", "unsure"]

SIDE_VERDICT_TYPE_0_VALUES: set[SideVerdictType0] = {
    "error",
    "fail",
    "not_run",
    "pass",
    "skipped",
    "unsure",
}


def check_side_verdict_type_0(value: str) -> SideVerdictType0:
    if value in SIDE_VERDICT_TYPE_0_VALUES:
        return value
    raise TypeError(f"Unexpected value {value!r}. Expected one of {SIDE_VERDICT_TYPE_0_VALUES!r}")
