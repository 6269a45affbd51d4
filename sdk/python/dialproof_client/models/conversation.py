from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.conversation_end_reason import ConversationEndReason, check_conversation_end_reason
from ..models.conversation_medium import ConversationMedium, check_conversation_medium
from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.turn import Turn


T = TypeVar("T", bound="Conversation")


@_attrs_define
class Conversation:
    """
    Attributes:
        turns (list[Turn] | Unset):
        end_reason (ConversationEndReason | Unset):  Default: 'UNKNOWN'.
        sees_tools (bool | Unset):  Default: True.
        medium (ConversationMedium | Unset):  Default: 'text'.
        is_transcribed (bool | Unset):  Default: False.
        has_gaps (bool | Unset):  Default: False.
        mixes_speakers (bool | Unset):  Default: False.
        replies_matched (int | Unset):  Default: 0.
    """

    turns: list[Turn] | Unset = UNSET
    end_reason: ConversationEndReason | Unset = "UNKNOWN"
    sees_tools: bool | Unset = True
    medium: ConversationMedium | Unset = "text"
    is_transcribed: bool | Unset = False
    has_gaps: bool | Unset = False
    mixes_speakers: bool | Unset = False
    replies_matched: int | Unset = 0
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        turns: list[dict[str, Any]] | Unset = UNSET
        if not isinstance(self.turns, Unset):
            turns = []
            for turns_item_data in self.turns:
                turns_item = turns_item_data.to_dict()
                turns.append(turns_item)

        end_reason: str | Unset = UNSET
        if not isinstance(self.end_reason, Unset):
            end_reason = self.end_reason

        sees_tools = self.sees_tools

        medium: str | Unset = UNSET
        if not isinstance(self.medium, Unset):
            medium = self.medium

        is_transcribed = self.is_transcribed

        has_gaps = self.has_gaps

        mixes_speakers = self.mixes_speakers

        replies_matched = self.replies_matched

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update({})
        if turns is not UNSET:
            field_dict["turns"] = turns
        if end_reason is not UNSET:
            field_dict["end_reason"] = end_reason
        if sees_tools is not UNSET:
            field_dict["sees_tools"] = sees_tools
        if medium is not UNSET:
            field_dict["medium"] = medium
        if is_transcribed is not UNSET:
            field_dict["is_transcribed"] = is_transcribed
        if has_gaps is not UNSET:
            field_dict["has_gaps"] = has_gaps
        if mixes_speakers is not UNSET:
            field_dict["mixes_speakers"] = mixes_speakers
        if replies_matched is not UNSET:
            field_dict["replies_matched"] = replies_matched

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.turn import Turn  # noqa: PLC0415

        d = dict(src_dict)
        _turns = d.pop("turns", UNSET)
        turns: list[Turn] | Unset = UNSET
        if _turns is not UNSET:
            turns = []
            for turns_item_data in _turns:
                turns_item = Turn.from_dict(turns_item_data)

                turns.append(turns_item)

        _end_reason = d.pop("end_reason", UNSET)
        end_reason: ConversationEndReason | Unset
        if isinstance(_end_reason, Unset):
            end_reason = UNSET
        else:
            end_reason = check_conversation_end_reason(_end_reason)

        sees_tools = d.pop("sees_tools", UNSET)

        _medium = d.pop("medium", UNSET)
        medium: ConversationMedium | Unset
        if isinstance(_medium, Unset):
            medium = UNSET
        else:
            medium = check_conversation_medium(_medium)

        is_transcribed = d.pop("is_transcribed", UNSET)

        has_gaps = d.pop("has_gaps", UNSET)

        mixes_speakers = d.pop("mixes_speakers", UNSET)

        replies_matched = d.pop("replies_matched", UNSET)

        conversation = cls(
            turns=turns,
            end_reason=end_reason,
            sees_tools=sees_tools,
            medium=medium,
            is_transcribed=is_transcribed,
            has_gaps=has_gaps,
            mixes_speakers=mixes_speakers,
            replies_matched=replies_matched,
        )

        conversation.additional_properties = d
        return conversation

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
