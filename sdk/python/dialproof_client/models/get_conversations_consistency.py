from typing import Literal

GetConversationsConsistency = Literal["eventual", "strong"]

GET_CONVERSATIONS_CONSISTENCY_VALUES: set[GetConversationsConsistency] = {
    "eventual",
    "strong",
}


def check_get_conversations_consistency(value: str) -> GetConversationsConsistency:
    if value in GET_CONVERSATIONS_CONSISTENCY_VALUES:
        return value
    raise TypeError(f"Unexpected value {value!r}. Expected one of {GET_CONVERSATIONS_CONSISTENCY_VALUES!r}")
