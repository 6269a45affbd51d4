from typing import Literal

PastRunVerdictType0 = Literal["error", "fail", "not_run", "pass", "skipped", "unsure"]

PAST_RUN_VERDICT_TYPE_0_VALUES: set[PastRunVerdictType0] = {
    "error",
    "fail",
    "not_run",
    "pass",
    "skipped",
    "unsure",
}


def check_past_run_verdict_type_0(value: str) -> PastRunVerdictType0:
    if value in PAST_RUN_VERDICT_TYPE_0_VALUES:
        return value
    raise TypeError(f"Unexpected value {value!r}. Expected one of {PAST_RUN_VERDICT_TYPE_0_VALUES!r}")
