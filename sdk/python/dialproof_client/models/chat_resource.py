from __future__ import annotations

import datetime
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.chat_resource_end_reason_type_0 import ChatResourceEndReasonType0, check_chat_resource_end_reason_type_0

if TYPE_CHECKING:
    from ..models.chat_resource_mock_tool_results import ChatResourceMockToolResults
    from ..models.chat_resource_variables import ChatResourceVariables
    from ..models.turn import Turn


T = TypeVar("T", bound="ChatResource")


@_attrs_define
class ChatResource:
    """
    Attributes:
        id (str):
        agent_id (str):
        agent_name (str):
        user_name (str):
        variables (ChatResourceVariables):
        mock_tool_results (ChatResourceMockToolResults):
        turns (list[Turn]):
        end_reason (ChatResourceEndReasonType0 | None):
        why (str):
        notes (list[str]):
        create_time (datetime.datetime):
        update_time (datetime.datetime):
    """

    id: str
    agent_id: str
    agent_name: str
    user_name: str
    variables: ChatResourceVariables
    mock_tool_results: ChatResourceMockToolResults
    turns: list[Turn]
    end_reason: ChatResourceEndReasonType0 | None
    why: str
    notes: list[str]
    create_time: datetime.datetime
    update_time: datetime.datetime
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        id = self.id

        agent_id = self.agent_id

        agent_name = self.agent_name

        user_name = self.user_name

        variables = self.variables.to_dict()

        mock_tool_results = self.mock_tool_results.to_dict()

        turns = []
        for turns_item_data in self.turns:
            turns_item = turns_item_data.to_dict()
            turns.append(turns_item)

        end_reason: None | str
        if isinstance(self.end_reason, str):
            end_reason = self.end_reason
        else:
            end_reason = self.end_reason

        why = self.why

        notes = self.notes

        create_time = self.create_time.isoformat()

        update_time = self.update_time.isoformat()

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "id": id,
                "agent_id": agent_id,
                "agent_name": agent_name,
                "user_name": user_name,
                "variables": variables,
                "mock_tool_results": mock_tool_results,
                "turns": turns,
                "end_reason": end_reason,
                "why": why,
                "notes": notes,
                "create_time": create_time,
                "update_time": update_time,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.chat_resource_mock_tool_results import ChatResourceMockToolResults  # noqa: PLC0415
        from ..models.chat_resource_variables import ChatResourceVariables  # noqa: PLC0415
        from ..models.turn import Turn  # noqa: PLC0415

        d = dict(src_dict)
        id = d.pop("id")

        agent_id = d.pop("agent_id")

        agent_name = d.pop("agent_name")

        user_name = d.pop("user_name")

        variables = ChatResourceVariables.from_dict(d.pop("variables"))

        mock_tool_results = ChatResourceMockToolResults.from_dict(d.pop("mock_tool_results"))

        turns = []
        _turns = d.pop("turns")
        for turns_item_data in _turns:
            turns_item = Turn.from_dict(turns_item_data)

            turns.append(turns_item)

        def _parse_end_reason(data: object) -> ChatResourceEndReasonType0 | None:
            if data is None:
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                end_reason_type_0 = check_chat_resource_end_reason_type_0(data)

                return end_reason_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(ChatResourceEndReasonType0 | None, data)

        end_reason = _parse_end_reason(d.pop("end_reason"))

        why = d.pop("why")

        notes = cast(list[str], d.pop("notes"))

        create_time = datetime.datetime.fromisoformat(d.pop("create_time"))

        update_time = datetime.datetime.fromisoformat(d.pop("update_time"))

        chat_resource = cls(
            id=id,
            agent_id=agent_id,
            agent_name=agent_name,
            user_name=user_name,
            variables=variables,
            mock_tool_results=mock_tool_results,
            turns=turns,
            end_reason=end_reason,
            why=why,
            notes=notes,
            create_time=create_time,
            update_time=update_time,
        )

        chat_resource.additional_properties = d
        return chat_resource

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
