from typing import Literal

AgentMetadataResponseFormatType0 = Literal["chat_completions", "responses"]

AGENT_METADATA_RESPONSE_FORMAT_TYPE_0_VALUES: set[AgentMetadataResponseFormatType0] = {
    "chat_completions",
    "responses",
}


def check_agent_metadata_response_format_type_0(value: str) -> AgentMetadataResponseFormatType0:
    if value in AGENT_METADATA_RESPONSE_FORMAT_TYPE_0_VALUES:
        return value
    raise TypeError(f"Unexpected value {value!r}. Expected one of {AGENT_METADATA_RESPONSE_FORMAT_TYPE_0_VALUES!r}")
