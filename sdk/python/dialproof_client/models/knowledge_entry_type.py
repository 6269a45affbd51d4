from typing import Literal

KnowledgeEntryType = Literal["file", "json", "plain_text", "shelf", "web_url", "zendesk"]

KNOWLEDGE_ENTRY_TYPE_VALUES: set[KnowledgeEntryType] = {
    "file",
    "json",
    "plain_text",
    "shelf",
    "web_url",
    "zendesk",
}


def check_knowledge_entry_type(value: str) -> KnowledgeEntryType:
    if value in KNOWLEDGE_ENTRY_TYPE_VALUES:
        return value
    raise TypeError(f"Unexpected value {value!r}. Expected one of {KNOWLEDGE_ENTRY_TYPE_VALUES!r}")
