from __future__ import annotations

import datetime
from collections.abc import Mapping
from typing import Any, TypeVar

from attrs import define as _attrs_define
from attrs import field as _attrs_field

T = TypeVar("T", bound="UploadLink")


@_attrs_define
class UploadLink:
    """
    Attributes:
        upload_id (str):
        upload_url (str):
        expires_at (datetime.datetime):
        max_size_bytes (int):
        content_type (str):
    """

    upload_id: str
    upload_url: str
    expires_at: datetime.datetime
    max_size_bytes: int
    content_type: str
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        upload_id = self.upload_id

        upload_url = self.upload_url

        expires_at = self.expires_at.isoformat()

        max_size_bytes = self.max_size_bytes

        content_type = self.content_type

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "upload_id": upload_id,
                "upload_url": upload_url,
                "expires_at": expires_at,
                "max_size_bytes": max_size_bytes,
                "content_type": content_type,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        upload_id = d.pop("upload_id")

        upload_url = d.pop("upload_url")

        expires_at = datetime.datetime.fromisoformat(d.pop("expires_at"))

        max_size_bytes = d.pop("max_size_bytes")

        content_type = d.pop("content_type")

        upload_link = cls(
            upload_id=upload_id,
            upload_url=upload_url,
            expires_at=expires_at,
            max_size_bytes=max_size_bytes,
            content_type=content_type,
        )

        upload_link.additional_properties = d
        return upload_link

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
