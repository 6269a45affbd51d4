from __future__ import annotations

import datetime
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar

from attrs import define as _attrs_define
from attrs import field as _attrs_field

if TYPE_CHECKING:
    from ..models.call_record import CallRecord


T = TypeVar("T", bound="AttemptResource")


@_attrs_define
class AttemptResource:
    """
    Attributes:
        number (int):
        counts (bool):
        has_audio (bool):
        create_time (datetime.datetime):
        record (CallRecord):
    """

    number: int
    counts: bool
    has_audio: bool
    create_time: datetime.datetime
    record: CallRecord
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        number = self.number

        counts = self.counts

        has_audio = self.has_audio

        create_time = self.create_time.isoformat()

        record = self.record.to_dict()

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "number": number,
                "counts": counts,
                "has_audio": has_audio,
                "create_time": create_time,
                "record": record,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.call_record import CallRecord  # noqa: PLC0415

        d = dict(src_dict)
        number = d.pop("number")

        counts = d.pop("counts")

        has_audio = d.pop("has_audio")

        create_time = datetime.datetime.fromisoformat(d.pop("create_time"))

        record = CallRecord.from_dict(d.pop("record"))

        attempt_resource = cls(
            number=number,
            counts=counts,
            has_audio=has_audio,
            create_time=create_time,
            record=record,
        )

        attempt_resource.additional_properties = d
        return attempt_resource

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
