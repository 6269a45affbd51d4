from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar

from attrs import define as _attrs_define
from attrs import field as _attrs_field

T = TypeVar("T", bound="Subvalue")


@_attrs_define
class Subvalue:
    """The wait for one answer, in seconds from the call's start.

    Attributes:
        start_offset (float):
        end_offset (float):
        output_type (str):
        float_value (float):
        role (str):
        message_index (int):
    """

    start_offset: float
    end_offset: float
    output_type: str
    float_value: float
    role: str
    message_index: int
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        start_offset = self.start_offset

        end_offset = self.end_offset

        output_type = self.output_type

        float_value = self.float_value

        role = self.role

        message_index = self.message_index

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "start_offset": start_offset,
                "end_offset": end_offset,
                "output_type": output_type,
                "float_value": float_value,
                "role": role,
                "message_index": message_index,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        start_offset = d.pop("start_offset")

        end_offset = d.pop("end_offset")

        output_type = d.pop("output_type")

        float_value = d.pop("float_value")

        role = d.pop("role")

        message_index = d.pop("message_index")

        subvalue = cls(
            start_offset=start_offset,
            end_offset=end_offset,
            output_type=output_type,
            float_value=float_value,
            role=role,
            message_index=message_index,
        )

        subvalue.additional_properties = d
        return subvalue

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
