from typing import Literal

WholeConversationStatus = Literal["CANCELLED", "COMPLETED", "DELETED", "FAILED", "IN_PROGRESS", "IN_QUEUE"]

WHOLE_CONVERSATION_STATUS_VALUES: set[WholeConversationStatus] = {
    "CANCELLED",
    "COMPLETED",
    "DELETED",
    "FAILED",
    "IN_PROGRESS",
    "IN_QUEUE",
}


def check_whole_conversation_status(value: str) -> WholeConversationStatus:
    if value in WHOLE_CONVERSATION_STATUS_VALUES:
        return value
    raise TypeError(f"Unexpected value {value!r}. Expected one of {WHOLE_CONVERSATION_STATUS_VALUES!r}")
