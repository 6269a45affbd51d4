from __future__ import annotations

import datetime
from collections.abc import Mapping
from typing import Any, TypeVar

from attrs import define as _attrs_define
from attrs import field as _attrs_field

T = TypeVar("T", bound="ApprovedRecording")


@_attrs_define
class ApprovedRecording:
    """
    Attributes:
        node (str):
        text (str):
        number (str):
        approve_time (datetime.datetime):
    """

    node: str
    text: str
    number: str
    approve_time: datetime.datetime
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        node = self.node

        text = self.text

        number = self.number

        approve_time = self.approve_time.isoformat()

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "node": node,
                "text": text,
                "number": number,
                "approve_time": approve_time,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        node = d.pop("node")

        text = d.pop("text")

        number = d.pop("number")

        approve_time = datetime.datetime.fromisoformat(d.pop("approve_time"))

        approved_recording = cls(
            node=node,
            text=text,
            number=number,
            approve_time=approve_time,
        )

        approved_recording.additional_properties = d
        return approved_recording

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
