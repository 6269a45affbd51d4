from typing import Literal

PatchPersonasPersonaIdBodyConversationInitiationType0 = Literal["speak_first", "wait_for_user"]

PATCH_PERSONAS_PERSONA_ID_BODY_CONVERSATION_INITIATION_TYPE_0_VALUES: set[
    PatchPersonasPersonaIdBodyConversationInitiationType0
] = {
    "speak_first",
    "wait_for_user",
}


def check_patch_personas_persona_id_body_conversation_initiation_type_0(
    value: str,
) -> PatchPersonasPersonaIdBodyConversationInitiationType0:
    if value in PATCH_PERSONAS_PERSONA_ID_BODY_CONVERSATION_INITIATION_TYPE_0_VALUES:
        return value
    raise TypeError(
        f"Unexpected value {value!r}. Expected one of {PATCH_PERSONAS_PERSONA_ID_BODY_CONVERSATION_INITIATION_TYPE_0_VALUES!r}"
    )
