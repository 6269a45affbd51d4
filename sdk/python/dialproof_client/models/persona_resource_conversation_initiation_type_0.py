from typing import Literal

PersonaResourceConversationInitiationType0 = Literal["speak_first", "wait_for_user"]

PERSONA_RESOURCE_CONVERSATION_INITIATION_TYPE_0_VALUES: set[PersonaResourceConversationInitiationType0] = {
    "speak_first",
    "wait_for_user",
}


def check_persona_resource_conversation_initiation_type_0(value: str) -> PersonaResourceConversationInitiationType0:
    if value in PERSONA_RESOURCE_CONVERSATION_INITIATION_TYPE_0_VALUES:
        return value
    raise TypeError(
        f"Unexpected value {value!r}. Expected one of {PERSONA_RESOURCE_CONVERSATION_INITIATION_TYPE_0_VALUES!r}"
    )
