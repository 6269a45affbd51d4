"""One conversation with a chat agent."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from dialproof.drivers.chat import wire
from dialproof.drivers.chat.settings import DEFAULT_TIMEOUT_S, ChatSettings
from dialproof.drivers.posting import Unreadable, blamed, blaming, post, read_json
from dialproof.drivers.templates import filled_headers, render
from dialproof.ivr.ports import Garbled, Reply
from dialproof.ivr.record.conversation import Turn
from dialproof.ivr.text.placeholders import dig

# Anything shorter may be in a reply by chance.
_SHORTEST_KEY = 6


@dataclass
class HttpChat:
    url: str
    settings: ChatSettings
    # For the placeholders. "variables" and "mock_tool_results" are also sent as they are.
    values: Mapping[str, Any]
    secrets: Mapping[str, str]
    prompt: str = ""
    # What the agent has told us of its session. It can be stored, to go on later.
    session: dict[str, Any] = field(default_factory=dict)

    async def open(self) -> list[Turn]:
        if not (url := self.settings.initialization_endpoint):
            return []
        payload = render(self.settings.initialization_payload or {}, self._values())
        try:
            document = self.session["init_response"] = await self._post(url, payload)
            return wire.read_reply(document, []).turns if wire.has_messages(document) else []
        except Unreadable as exc:
            raise Garbled(f"The agent's reply to the initialization {exc}.") from exc

    async def send(self, turns: Sequence[Turn]) -> Reply:
        settings = self.settings
        is_items = settings.response_format == "responses"
        history = wire.items_of(turns) if is_items else wire.messages_of(turns)
        if settings.send_prompt and self.prompt:
            history.insert(0, {"role": "system", "content": self.prompt})
        latest = next((turn.content for turn in reversed(turns) if turn.role == "user"), "")
        values = {**self._values(), "messages": history, "latest_message": latest}
        if settings.input_template:
            payload = render(settings.input_template, values)
        else:
            given = {name: values[name] for name in ("variables", "mock_tool_results")}
            given |= {"sessionId": self.session.get("sessionId")}
            given |= {"customData": values["custom_data"]}
            payload = {"input" if is_items else "messages": history}
            payload |= {name: value for name, value in given.items() if value}
        if settings.payload_wrapper:
            payload = {settings.payload_wrapper: payload}
        try:
            document = await self._post(self.url, payload)
            return wire.read_reply(document, history, settings.response_message_path)
        except Unreadable as exc:
            raise Garbled(f"The agent's reply {exc}.") from exc

    def _values(self) -> dict[str, Any]:
        values = {**self.values, "sessionId": self.values["simulation_output_id"], **self.session}
        return {**values, "custom_data": render(self.settings.custom_data or {}, values)}

    async def _post(self, url: str, payload: Any) -> Any:
        headers = filled_headers(self.settings.headers, self._values(), self.secrets)
        timeout_s = self.settings.timeout_seconds or DEFAULT_TIMEOUT_S
        with blaming(timeout_s):
            status, body = await post(url, json.dumps(payload), headers, timeout_s)
        # An agent may quote our request back.
        for secret in (text for text in self.secrets.values() if len(text) >= _SHORTEST_KEY):
            body = body.replace(secret.encode(), b"[secret]")
        if status >= 300:
            raise blamed(status, body)
        document = read_json(body)
        if isinstance(session_id := dig(document, "sessionId"), str | int):
            self.session["sessionId"] = session_id
        return document
