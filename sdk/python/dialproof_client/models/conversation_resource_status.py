from typing import Literal

ConversationResourceStatus = Literal["CANCELLED", "COMPLETED", "DELETED", "FAILED", "IN_PROGRESS", "IN_QUEUE"]

CONVERSATION_RESOURCE_STATUS_VALUES: set[ConversationResourceStatus] = {
    "CANCELLED",
    "COMPLETED",
    "DELETED",
    "FAILED",
    "IN_PROGRESS",
    "IN_QUEUE",
}


def check_conversation_resource_status(value: str) -> ConversationResourceStatus:
    if value in CONVERSATION_RESOURCE_STATUS_VALUES:
        return value
    raise TypeError(f"Unexpected value {value!r}. Expected one of {CONVERSATION_RESOURCE_STATUS_VALUES!r}")
