from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.turn_role import TurnRole, check_turn_role
from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.tool_call import ToolCall


T = TypeVar("T", bound="Turn")


@_attrs_define
class Turn:
    """
    Attributes:
        role (TurnRole):
        content (str | Unset):  Default: ''.
        start_sample (int | Unset):  Default: 0.
        end_sample (int | Unset):  Default: 0.
        tool_calls (list[ToolCall] | Unset):
        latency_seconds (float | None | Unset):
    """

    role: TurnRole
    content: str | Unset = ""
    start_sample: int | Unset = 0
    end_sample: int | Unset = 0
    tool_calls: list[ToolCall] | Unset = UNSET
    latency_seconds: float | None | Unset = UNSET
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        role: str = self.role

        content = self.content

        start_sample = self.start_sample

        end_sample = self.end_sample

        tool_calls: list[dict[str, Any]] | Unset = UNSET
        if not isinstance(self.tool_calls, Unset):
            tool_calls = []
            for tool_calls_item_data in self.tool_calls:
                tool_calls_item = tool_calls_item_data.to_dict()
                tool_calls.append(tool_calls_item)

        latency_seconds: float | None | Unset
        if isinstance(self.latency_seconds, Unset):
            latency_seconds = UNSET
        else:
            latency_seconds = self.latency_seconds

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "role": role,
            }
        )
        if content is not UNSET:
            field_dict["content"] = content
        if start_sample is not UNSET:
            field_dict["start_sample"] = start_sample
        if end_sample is not UNSET:
            field_dict["end_sample"] = end_sample
        if tool_calls is not UNSET:
            field_dict["tool_calls"] = tool_calls
        if latency_seconds is not UNSET:
            field_dict["latency_seconds"] = latency_seconds

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.tool_call import ToolCall  # noqa: PLC0415

        d = dict(src_dict)
        role = check_turn_role(d.pop("role"))

        content = d.pop("content", UNSET)

        start_sample = d.pop("start_sample", UNSET)

        end_sample = d.pop("end_sample", UNSET)

        _tool_calls = d.pop("tool_calls", UNSET)
        tool_calls: list[ToolCall] | Unset = UNSET
        if _tool_calls is not UNSET:
            tool_calls = []
            for tool_calls_item_data in _tool_calls:
                tool_calls_item = ToolCall.from_dict(tool_calls_item_data)

                tool_calls.append(tool_calls_item)

        def _parse_latency_seconds(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        latency_seconds = _parse_latency_seconds(d.pop("latency_seconds", UNSET))

        turn = cls(
            role=role,
            content=content,
            start_sample=start_sample,
            end_sample=end_sample,
            tool_calls=tool_calls,
            latency_seconds=latency_seconds,
        )

        turn.additional_properties = d
        return turn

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
