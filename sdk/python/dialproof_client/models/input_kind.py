from typing import Literal

InputKind = Literal["keys", "secret", "speech", "wait"]

INPUT_KIND_VALUES: set[InputKind] = {
    "keys",
    "secret",
    "speech",
    "wait",
}


def check_input_kind(value: str) -> InputKind:
    if value in INPUT_KIND_VALUES:
        return value
    raise TypeError(f"Unexpected value {value!r}. Expected one of {INPUT_KIND_VALUES!r}")
