from typing import Literal

ConversationResourceVerdictType0 = Literal["error", "fail", "not_run", "pass", "skipped", "unsure"]

CONVERSATION_RESOURCE_VERDICT_TYPE_0_VALUES: set[ConversationResourceVerdictType0] = {
    "error",
    "fail",
    "not_run",
    "pass",
    "skipped",
    "unsure",
}


def check_conversation_resource_verdict_type_0(value: str) -> ConversationResourceVerdictType0:
    if value in CONVERSATION_RESOURCE_VERDICT_TYPE_0_VALUES:
        return value
    raise TypeError(f"Unexpected value {value!r}. Expected one of {CONVERSATION_RESOURCE_VERDICT_TYPE_0_VALUES!r}")
