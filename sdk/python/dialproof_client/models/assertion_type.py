from typing import Literal

AssertionType = Literal[
    "assistant_contains",
    "assistant_not_contains",
    "llm_rubric",
    "maximum_latency_ms",
    "minimum_turns",
    "tool_argument_equals",
    "tool_called",
    "tool_not_called",
]

ASSERTION_TYPE_VALUES: set[AssertionType] = {
    "assistant_contains",
    "assistant_not_contains",
    "llm_rubric",
    "maximum_latency_ms",
    "minimum_turns",
    "tool_argument_equals",
    "tool_called",
    "tool_not_called",
}


def check_assertion_type(value: str) -> AssertionType:
    if value in ASSERTION_TYPE_VALUES:
        return value
    raise TypeError(f"Unexpected value {value!r}. Expected one of {ASSERTION_TYPE_VALUES!r}")
