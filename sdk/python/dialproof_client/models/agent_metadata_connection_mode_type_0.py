from typing import Literal

AgentMetadataConnectionModeType0 = Literal["direct", "http_first"]

AGENT_METADATA_CONNECTION_MODE_TYPE_0_VALUES: set[AgentMetadataConnectionModeType0] = {
    "direct",
    "http_first",
}


def check_agent_metadata_connection_mode_type_0(value: str) -> AgentMetadataConnectionModeType0:
    if value in AGENT_METADATA_CONNECTION_MODE_TYPE_0_VALUES:
        return value
    raise TypeError(f"Unexpected value {value!r}. Expected one of {AGENT_METADATA_CONNECTION_MODE_TYPE_0_VALUES!r}")
