from typing import Literal

AgentResourceModelType = Literal["MODEL_TYPE_CHAT", "MODEL_TYPE_VOICE", "MODEL_TYPE_WEBSOCKET"]

AGENT_RESOURCE_MODEL_TYPE_VALUES: set[AgentResourceModelType] = {
    "MODEL_TYPE_CHAT",
    "MODEL_TYPE_VOICE",
    "MODEL_TYPE_WEBSOCKET",
}


def check_agent_resource_model_type(value: str) -> AgentResourceModelType:
    if value in AGENT_RESOURCE_MODEL_TYPE_VALUES:
        return value
    raise TypeError(f"Unexpected value {value!r}. Expected one of {AGENT_RESOURCE_MODEL_TYPE_VALUES!r}")
