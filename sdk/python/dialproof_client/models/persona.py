from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.persona_conversation_initiation_type_0 import (
    PersonaConversationInitiationType0,
    check_persona_conversation_initiation_type_0,
)
from ..types import UNSET, Unset

T = TypeVar("T", bound="Persona")


@_attrs_define
class Persona:
    """
    Attributes:
        name (str):
        persona_prompt (None | str | Unset):
        voice_name (str | Unset):  Default: 'default'.
        language_code (str | Unset):  Default: 'en-US'.
        background_sound (None | str | Unset):
        background_sound_volume (float | None | Unset):
        voice_volume (float | None | Unset):
        voice_speed (float | None | Unset):
        wait_seconds (float | None | Unset):
        conversation_initiation (None | PersonaConversationInitiationType0 | Unset):
        hold_music_timeout_seconds (float | None | Unset):
        tags (list[str] | Unset):
    """

    name: str
    persona_prompt: None | str | Unset = UNSET
    voice_name: str | Unset = "default"
    language_code: str | Unset = "en-US"
    background_sound: None | str | Unset = UNSET
    background_sound_volume: float | None | Unset = UNSET
    voice_volume: float | None | Unset = UNSET
    voice_speed: float | None | Unset = UNSET
    wait_seconds: float | None | Unset = UNSET
    conversation_initiation: None | PersonaConversationInitiationType0 | Unset = UNSET
    hold_music_timeout_seconds: float | None | Unset = UNSET
    tags: list[str] | Unset = UNSET
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        name = self.name

        persona_prompt: None | str | Unset
        if isinstance(self.persona_prompt, Unset):
            persona_prompt = UNSET
        else:
            persona_prompt = self.persona_prompt

        voice_name = self.voice_name

        language_code = self.language_code

        background_sound: None | str | Unset
        if isinstance(self.background_sound, Unset):
            background_sound = UNSET
        else:
            background_sound = self.background_sound

        background_sound_volume: float | None | Unset
        if isinstance(self.background_sound_volume, Unset):
            background_sound_volume = UNSET
        else:
            background_sound_volume = self.background_sound_volume

        voice_volume: float | None | Unset
        if isinstance(self.voice_volume, Unset):
            voice_volume = UNSET
        else:
            voice_volume = self.voice_volume

        voice_speed: float | None | Unset
        if isinstance(self.voice_speed, Unset):
            voice_speed = UNSET
        else:
            voice_speed = self.voice_speed

        wait_seconds: float | None | Unset
        if isinstance(self.wait_seconds, Unset):
            wait_seconds = UNSET
        else:
            wait_seconds = self.wait_seconds

        conversation_initiation: None | str | Unset
        if isinstance(self.conversation_initiation, Unset):
            conversation_initiation = UNSET
        elif isinstance(self.conversation_initiation, str):
            conversation_initiation = self.conversation_initiation
        else:
            conversation_initiation = self.conversation_initiation

        hold_music_timeout_seconds: float | None | Unset
        if isinstance(self.hold_music_timeout_seconds, Unset):
            hold_music_timeout_seconds = UNSET
        else:
            hold_music_timeout_seconds = self.hold_music_timeout_seconds

        tags: list[str] | Unset = UNSET
        if not isinstance(self.tags, Unset):
            tags = self.tags

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "name": name,
            }
        )
        if persona_prompt is not UNSET:
            field_dict["persona_prompt"] = persona_prompt
        if voice_name is not UNSET:
            field_dict["voice_name"] = voice_name
        if language_code is not UNSET:
            field_dict["language_code"] = language_code
        if background_sound is not UNSET:
            field_dict["background_sound"] = background_sound
        if background_sound_volume is not UNSET:
            field_dict["background_sound_volume"] = background_sound_volume
        if voice_volume is not UNSET:
            field_dict["voice_volume"] = voice_volume
        if voice_speed is not UNSET:
            field_dict["voice_speed"] = voice_speed
        if wait_seconds is not UNSET:
            field_dict["wait_seconds"] = wait_seconds
        if conversation_initiation is not UNSET:
            field_dict["conversation_initiation"] = conversation_initiation
        if hold_music_timeout_seconds is not UNSET:
            field_dict["hold_music_timeout_seconds"] = hold_music_timeout_seconds
        if tags is not UNSET:
            field_dict["tags"] = tags

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        name = d.pop("name")

        def _parse_persona_prompt(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        persona_prompt = _parse_persona_prompt(d.pop("persona_prompt", UNSET))

        voice_name = d.pop("voice_name", UNSET)

        language_code = d.pop("language_code", UNSET)

        def _parse_background_sound(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        background_sound = _parse_background_sound(d.pop("background_sound", UNSET))

        def _parse_background_sound_volume(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        background_sound_volume = _parse_background_sound_volume(d.pop("background_sound_volume", UNSET))

        def _parse_voice_volume(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        voice_volume = _parse_voice_volume(d.pop("voice_volume", UNSET))

        def _parse_voice_speed(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        voice_speed = _parse_voice_speed(d.pop("voice_speed", UNSET))

        def _parse_wait_seconds(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        wait_seconds = _parse_wait_seconds(d.pop("wait_seconds", UNSET))

        def _parse_conversation_initiation(data: object) -> None | PersonaConversationInitiationType0 | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                conversation_initiation_type_0 = check_persona_conversation_initiation_type_0(data)

                return conversation_initiation_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(None | PersonaConversationInitiationType0 | Unset, data)

        conversation_initiation = _parse_conversation_initiation(d.pop("conversation_initiation", UNSET))

        def _parse_hold_music_timeout_seconds(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        hold_music_timeout_seconds = _parse_hold_music_timeout_seconds(d.pop("hold_music_timeout_seconds", UNSET))

        tags = cast(list[str], d.pop("tags", UNSET))

        persona = cls(
            name=name,
            persona_prompt=persona_prompt,
            voice_name=voice_name,
            language_code=language_code,
            background_sound=background_sound,
            background_sound_volume=background_sound_volume,
            voice_volume=voice_volume,
            voice_speed=voice_speed,
            wait_seconds=wait_seconds,
            conversation_initiation=conversation_initiation,
            hold_music_timeout_seconds=hold_music_timeout_seconds,
            tags=tags,
        )

        persona.additional_properties = d
        return persona

    @property
    def additional_keys(self) -> list[str]:
        return list(self.additional_properties.keys())

    def __getitem__(self, key: str) -> Any:
        return self.additional_properties[key]

    def __setitem__(self, key: str, value: Any) -> None:
        self.additional_properties[key] = value

    def __delitem__(self, key: str) -> None:
        del self.additional_properties[key]

    def __contains__(self, key: str) -> bool:
        return key in self.additional_properties
