from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar

from attrs import define as _attrs_define
from attrs import field as _attrs_field

if TYPE_CHECKING:
    from ..models.test_set_resource import TestSetResource


T = TypeVar("T", bound="TestSetReply")


@_attrs_define
class TestSetReply:
    """
    Attributes:
        test_set (TestSetResource):
    """

    test_set: TestSetResource
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        test_set = self.test_set.to_dict()

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "test_set": test_set,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.test_set_resource import TestSetResource  # noqa: PLC0415

        d = dict(src_dict)
        test_set = TestSetResource.from_dict(d.pop("test_set"))

        test_set_reply = cls(
            test_set=test_set,
        )

        test_set_reply.additional_properties = d
        return test_set_reply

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
