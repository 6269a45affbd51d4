from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar

from attrs import define as _attrs_define
from attrs import field as _attrs_field

if TYPE_CHECKING:
    from ..models.approved_recording import ApprovedRecording


T = TypeVar("T", bound="ApprovedRecordingsListOfApprovedRecording")


@_attrs_define
class ApprovedRecordingsListOfApprovedRecording:
    """
    Attributes:
        approved_recordings (list[ApprovedRecording]):
    """

    approved_recordings: list[ApprovedRecording]
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        approved_recordings = []
        for approved_recordings_item_data in self.approved_recordings:
            approved_recordings_item = approved_recordings_item_data.to_dict()
            approved_recordings.append(approved_recordings_item)

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "approved_recordings": approved_recordings,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.approved_recording import ApprovedRecording  # noqa: PLC0415

        d = dict(src_dict)
        approved_recordings = []
        _approved_recordings = d.pop("approved_recordings")
        for approved_recordings_item_data in _approved_recordings:
            approved_recordings_item = ApprovedRecording.from_dict(approved_recordings_item_data)

            approved_recordings.append(approved_recordings_item)

        approved_recordings_list_of_approved_recording = cls(
            approved_recordings=approved_recordings,
        )

        approved_recordings_list_of_approved_recording.additional_properties = d
        return approved_recordings_list_of_approved_recording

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
