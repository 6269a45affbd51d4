from typing import Literal

ToolCallAnsweredByType0 = Literal["agent", "mock", "nobody"]

TOOL_CALL_ANSWERED_BY_TYPE_0_VALUES: set[ToolCallAnsweredByType0] = {
    "agent",
    "mock",
    "nobody",
}


def check_tool_call_answered_by_type_0(value: str) -> ToolCallAnsweredByType0:
    if value in TOOL_CALL_ANSWERED_BY_TYPE_0_VALUES:
        return value
    raise TypeError(f"Unexpected value {value!r}. Expected one of {TOOL_CALL_ANSWERED_BY_TYPE_0_VALUES!r}")
