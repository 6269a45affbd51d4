from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar

from attrs import define as _attrs_define
from attrs import field as _attrs_field

T = TypeVar("T", bound="ConversationAudio")


@_attrs_define
class ConversationAudio:
    """
    Attributes:
        audio_url (str):
        url_expires_in_seconds (int):
        conversation_id (str):
    """

    audio_url: str
    url_expires_in_seconds: int
    conversation_id: str
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        audio_url = self.audio_url

        url_expires_in_seconds = self.url_expires_in_seconds

        conversation_id = self.conversation_id

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "audio_url": audio_url,
                "url_expires_in_seconds": url_expires_in_seconds,
                "conversation_id": conversation_id,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        audio_url = d.pop("audio_url")

        url_expires_in_seconds = d.pop("url_expires_in_seconds")

        conversation_id = d.pop("conversation_id")

        conversation_audio = cls(
            audio_url=audio_url,
            url_expires_in_seconds=url_expires_in_seconds,
            conversation_id=conversation_id,
        )

        conversation_audio.additional_properties = d
        return conversation_audio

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
