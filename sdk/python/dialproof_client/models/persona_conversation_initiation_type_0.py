from typing import Literal

PersonaConversationInitiationType0 = Literal["speak_first", "wait_for_user"]

PERSONA_CONVERSATION_INITIATION_TYPE_0_VALUES: set[PersonaConversationInitiationType0] = {
    "speak_first",
    "wait_for_user",
}


def check_persona_conversation_initiation_type_0(value: str) -> PersonaConversationInitiationType0:
    if value in PERSONA_CONVERSATION_INITIATION_TYPE_0_VALUES:
        return value
    raise TypeError(f"Unexpected value {value!r}. Expected one of {PERSONA_CONVERSATION_INITIATION_TYPE_0_VALUES!r}")
