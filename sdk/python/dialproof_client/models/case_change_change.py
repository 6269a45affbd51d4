from typing import Literal

CaseChangeChange = Literal["fixed", "newly_failing", "only_after", "only_before", "slower", "unchanged", "unknown"]

CASE_CHANGE_CHANGE_VALUES: set[CaseChangeChange] = {
    "fixed",
    "newly_failing",
    "only_after",
    "only_before",
    "slower",
    "unchanged",
    "unknown",
}


def check_case_change_change(value: str) -> CaseChangeChange:
    if value in CASE_CHANGE_CHANGE_VALUES:
        return value
    raise TypeError(f"Unexpected value {value!r}. Expected one of {CASE_CHANGE_CHANGE_VALUES!r}")
