"""The keys of an agent's `metadata` that say how to chat with it."""

from typing import Literal

from pydantic import Field

from dialproof.drivers.templates import Address, JsonTemplate, Reached
from dialproof.ivr.metrics.definition import Name

DEFAULT_TIMEOUT_S = 30


class ChatSettings(Reached):
    chat_endpoint: Address | None = None
    custom_data: JsonTemplate | None = None
    initialization_endpoint: Address | None = None
    initialization_payload: JsonTemplate | None = None
    input_template: JsonTemplate | None = None
    payload_wrapper: Name | None = None
    response_message_path: Name | None = None
    strip_message_timestamps: bool | None = None
    response_format: Literal["chat_completions", "responses"] | None = None
    # Puts the agent's prompt first, as a system message, for a server that is only a model.
    send_prompt: bool | None = None
    timeout_seconds: float | None = Field(default=None, ge=0.1, le=600)
