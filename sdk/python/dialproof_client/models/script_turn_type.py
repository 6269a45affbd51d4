from typing import Literal

ScriptTurnType = Literal["dtmf", "skip", "text"]

SCRIPT_TURN_TYPE_VALUES: set[ScriptTurnType] = {
    "dtmf",
    "skip",
    "text",
}


def check_script_turn_type(value: str) -> ScriptTurnType:
    if value in SCRIPT_TURN_TYPE_VALUES:
        return value
    raise TypeError(f"Unexpected value {value!r}. Expected one of {SCRIPT_TURN_TYPE_VALUES!r}")
