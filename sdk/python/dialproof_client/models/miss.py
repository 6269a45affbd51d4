from __future__ import annotations

import datetime
from collections.abc import Mapping
from typing import Any, TypeVar

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.miss_reason import MissReason, check_miss_reason

T = TypeVar("T", bound="Miss")


@_attrs_define
class Miss:
    """
    Attributes:
        schedule_id (str):
        schedule_name (str):
        reason (MissReason):
        due_time (datetime.datetime):
        detail (str):
    """

    schedule_id: str
    schedule_name: str
    reason: MissReason
    due_time: datetime.datetime
    detail: str
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        schedule_id = self.schedule_id

        schedule_name = self.schedule_name

        reason: str = self.reason

        due_time = self.due_time.isoformat()

        detail = self.detail

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "schedule_id": schedule_id,
                "schedule_name": schedule_name,
                "reason": reason,
                "due_time": due_time,
                "detail": detail,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        schedule_id = d.pop("schedule_id")

        schedule_name = d.pop("schedule_name")

        reason = check_miss_reason(d.pop("reason"))

        due_time = datetime.datetime.fromisoformat(d.pop("due_time"))

        detail = d.pop("detail")

        miss = cls(
            schedule_id=schedule_id,
            schedule_name=schedule_name,
            reason=reason,
            due_time=due_time,
            detail=detail,
        )

        miss.additional_properties = d
        return miss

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
