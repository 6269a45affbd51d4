from typing import Literal

AgentModelType = Literal["MODEL_TYPE_CHAT", "MODEL_TYPE_VOICE", "MODEL_TYPE_WEBSOCKET"]

AGENT_MODEL_TYPE_VALUES: set[AgentModelType] = {
    "MODEL_TYPE_CHAT",
    "MODEL_TYPE_VOICE",
    "MODEL_TYPE_WEBSOCKET",
}


def check_agent_model_type(value: str) -> AgentModelType:
    if value in AGENT_MODEL_TYPE_VALUES:
        return value
    raise TypeError(f"Unexpected value {value!r}. Expected one of {AGENT_MODEL_TYPE_VALUES!r}")
