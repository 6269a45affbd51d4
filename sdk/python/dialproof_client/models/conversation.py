from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.conversation_end_reason import ConversationEndReason, check_conversation_end_reason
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
    """

    turns: list[Turn] | Unset = UNSET
    end_reason: ConversationEndReason | Unset = "UNKNOWN"
    sees_tools: bool | Unset = True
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

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update({})
        if turns is not UNSET:
            field_dict["turns"] = turns
        if end_reason is not UNSET:
            field_dict["end_reason"] = end_reason
        if sees_tools is not UNSET:
            field_dict["sees_tools"] = sees_tools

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

        conversation = cls(
            turns=turns,
            end_reason=end_reason,
            sees_tools=sees_tools,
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
