from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.tool_call import ToolCall


T = TypeVar("T", bound="TranscriptMessage")


@_attrs_define
class TranscriptMessage:
    """
    Attributes:
        role (str):
        content (str):
        start_timestamp (str):
        end_timestamp (str):
        start_offset (int):
        end_offset (int):
        tool_calls (list[ToolCall] | Unset):
        latency_seconds (float | None | Unset):
    """

    role: str
    content: str
    start_timestamp: str
    end_timestamp: str
    start_offset: int
    end_offset: int
    tool_calls: list[ToolCall] | Unset = UNSET
    latency_seconds: float | None | Unset = UNSET
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        role = self.role

        content = self.content

        start_timestamp = self.start_timestamp

        end_timestamp = self.end_timestamp

        start_offset = self.start_offset

        end_offset = self.end_offset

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
                "content": content,
                "start_timestamp": start_timestamp,
                "end_timestamp": end_timestamp,
                "start_offset": start_offset,
                "end_offset": end_offset,
            }
        )
        if tool_calls is not UNSET:
            field_dict["tool_calls"] = tool_calls
        if latency_seconds is not UNSET:
            field_dict["latency_seconds"] = latency_seconds

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.tool_call import ToolCall  # noqa: PLC0415

        d = dict(src_dict)
        role = d.pop("role")

        content = d.pop("content")

        start_timestamp = d.pop("start_timestamp")

        end_timestamp = d.pop("end_timestamp")

        start_offset = d.pop("start_offset")

        end_offset = d.pop("end_offset")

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

        transcript_message = cls(
            role=role,
            content=content,
            start_timestamp=start_timestamp,
            end_timestamp=end_timestamp,
            start_offset=start_offset,
            end_offset=end_offset,
            tool_calls=tool_calls,
            latency_seconds=latency_seconds,
        )

        transcript_message.additional_properties = d
        return transcript_message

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
