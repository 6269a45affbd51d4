from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.upload_request_content_type import UploadRequestContentType, check_upload_request_content_type
from ..types import UNSET, Unset

T = TypeVar("T", bound="UploadRequest")


@_attrs_define
class UploadRequest:
    """
    Attributes:
        content_type (UploadRequestContentType | Unset):  Default: 'audio/wav'.
        expected_size_bytes (int | None | Unset):
    """

    content_type: UploadRequestContentType | Unset = "audio/wav"
    expected_size_bytes: int | None | Unset = UNSET
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        content_type: str | Unset = UNSET
        if not isinstance(self.content_type, Unset):
            content_type = self.content_type

        expected_size_bytes: int | None | Unset
        if isinstance(self.expected_size_bytes, Unset):
            expected_size_bytes = UNSET
        else:
            expected_size_bytes = self.expected_size_bytes

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update({})
        if content_type is not UNSET:
            field_dict["content_type"] = content_type
        if expected_size_bytes is not UNSET:
            field_dict["expected_size_bytes"] = expected_size_bytes

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        _content_type = d.pop("content_type", UNSET)
        content_type: UploadRequestContentType | Unset
        if isinstance(_content_type, Unset):
            content_type = UNSET
        else:
            content_type = check_upload_request_content_type(_content_type)

        def _parse_expected_size_bytes(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        expected_size_bytes = _parse_expected_size_bytes(d.pop("expected_size_bytes", UNSET))

        upload_request = cls(
            content_type=content_type,
            expected_size_bytes=expected_size_bytes,
        )

        upload_request.additional_properties = d
        return upload_request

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
