from typing import Literal

PatchAgentsAgentIdBodyModelType = Literal["MODEL_TYPE_CHAT", "MODEL_TYPE_VOICE", "MODEL_TYPE_WEBSOCKET"]

PATCH_AGENTS_AGENT_ID_BODY_MODEL_TYPE_VALUES: set[PatchAgentsAgentIdBodyModelType] = {
    "MODEL_TYPE_CHAT",
    "MODEL_TYPE_VOICE",
    "MODEL_TYPE_WEBSOCKET",
}


def check_patch_agents_agent_id_body_model_type(value: str) -> PatchAgentsAgentIdBodyModelType:
    if value in PATCH_AGENTS_AGENT_ID_BODY_MODEL_TYPE_VALUES:
        return value
    raise TypeError(f"Unexpected value {value!r}. Expected one of {PATCH_AGENTS_AGENT_ID_BODY_MODEL_TYPE_VALUES!r}")
