from typing import Literal

FindingOutcome = Literal["error", "failed", "passed", "skipped", "unsure"]

FINDING_OUTCOME_VALUES: set[FindingOutcome] = {
    "error",
    "failed",
    "passed",
    "skipped",
    "unsure",
}


def check_finding_outcome(value: str) -> FindingOutcome:
    if value in FINDING_OUTCOME_VALUES:
        return value
    raise TypeError(f"Unexpected value {value!r}. Expected one of {FINDING_OUTCOME_VALUES!r}")
