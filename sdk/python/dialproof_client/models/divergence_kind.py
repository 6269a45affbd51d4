from typing import Literal

DivergenceKind = Literal["hangup", "not_answered", "routing", "silence", "wording"]

DIVERGENCE_KIND_VALUES: set[DivergenceKind] = {
    "hangup",
    "not_answered",
    "routing",
    "silence",
    "wording",
}


def check_divergence_kind(value: str) -> DivergenceKind:
    if value in DIVERGENCE_KIND_VALUES:
        return value
    raise TypeError(f"Unexpected value {value!r}. Expected one of {DIVERGENCE_KIND_VALUES!r}")
