from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar

from attrs import define as _attrs_define
from attrs import field as _attrs_field

if TYPE_CHECKING:
    from ..models.scheduled_run_resource import ScheduledRunResource


T = TypeVar("T", bound="ScheduledRunReply")


@_attrs_define
class ScheduledRunReply:
    """
    Attributes:
        scheduled_run (ScheduledRunResource):
    """

    scheduled_run: ScheduledRunResource
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        scheduled_run = self.scheduled_run.to_dict()

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "scheduled_run": scheduled_run,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.scheduled_run_resource import ScheduledRunResource  # noqa: PLC0415

        d = dict(src_dict)
        scheduled_run = ScheduledRunResource.from_dict(d.pop("scheduled_run"))

        scheduled_run_reply = cls(
            scheduled_run=scheduled_run,
        )

        scheduled_run_reply.additional_properties = d
        return scheduled_run_reply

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
