from typing import Literal

GetConversationsConversationIdMetricsView = Literal["BASIC", "FULL"]

GET_CONVERSATIONS_CONVERSATION_ID_METRICS_VIEW_VALUES: set[GetConversationsConversationIdMetricsView] = {
    "BASIC",
    "FULL",
}


def check_get_conversations_conversation_id_metrics_view(value: str) -> GetConversationsConversationIdMetricsView:
    if value in GET_CONVERSATIONS_CONVERSATION_ID_METRICS_VIEW_VALUES:
        return value
    raise TypeError(
        f"Unexpected value {value!r}. Expected one of {GET_CONVERSATIONS_CONVERSATION_ID_METRICS_VIEW_VALUES!r}"
    )
