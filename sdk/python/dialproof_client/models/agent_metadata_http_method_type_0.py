from typing import Literal

AgentMetadataHttpMethodType0 = Literal["GET", "POST", "PUT"]

AGENT_METADATA_HTTP_METHOD_TYPE_0_VALUES: set[AgentMetadataHttpMethodType0] = {
    "GET",
    "POST",
    "PUT",
}


def check_agent_metadata_http_method_type_0(value: str) -> AgentMetadataHttpMethodType0:
    if value in AGENT_METADATA_HTTP_METHOD_TYPE_0_VALUES:
        return value
    raise TypeError(f"Unexpected value {value!r}. Expected one of {AGENT_METADATA_HTTP_METHOD_TYPE_0_VALUES!r}")
