from typing import Literal

DifferenceVerdict = Literal["match", "mismatch", "unsure"]

DIFFERENCE_VERDICT_VALUES: set[DifferenceVerdict] = {
    "match",
    "mismatch",
    "unsure",
}


def check_difference_verdict(value: str) -> DifferenceVerdict:
    if value in DIFFERENCE_VERDICT_VALUES:
        return value
    raise TypeError(f"Unexpected value {value!r}. Expected one of {DIFFERENCE_VERDICT_VALUES!r}")
