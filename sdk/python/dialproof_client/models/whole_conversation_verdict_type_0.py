from typing import Literal

WholeConversationVerdictType0 = Literal["error", "fail", "not_run", "pass", "skipped", "unsure"]

WHOLE_CONVERSATION_VERDICT_TYPE_0_VALUES: set[WholeConversationVerdictType0] = {
    "error",
    "fail",
    "not_run",
    "pass",
    "skipped",
    "unsure",
}


def check_whole_conversation_verdict_type_0(value: str) -> WholeConversationVerdictType0:
    if value in WHOLE_CONVERSATION_VERDICT_TYPE_0_VALUES:
        return value
    raise TypeError(f"Unexpected value {value!r}. Expected one of {WHOLE_CONVERSATION_VERDICT_TYPE_0_VALUES!r}")
