from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.knowledge_entry_type import KnowledgeEntryType, check_knowledge_entry_type
from ..types import UNSET, Unset

T = TypeVar("T", bound="KnowledgeEntry")


@_attrs_define
class KnowledgeEntry:
    """
    Attributes:
        id (str):
        type_ (KnowledgeEntryType | Unset):  Default: 'web_url'.
    """

    id: str
    type_: KnowledgeEntryType | Unset = "web_url"
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        id = self.id

        type_: str | Unset = UNSET
        if not isinstance(self.type_, Unset):
            type_ = self.type_

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "id": id,
            }
        )
        if type_ is not UNSET:
            field_dict["type"] = type_

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        id = d.pop("id")

        _type_ = d.pop("type", UNSET)
        type_: KnowledgeEntryType | Unset
        if isinstance(_type_, Unset):
            type_ = UNSET
        else:
            type_ = check_knowledge_entry_type(_type_)

        knowledge_entry = cls(
            id=id,
            type_=type_,
        )

        knowledge_entry.additional_properties = d
        return knowledge_entry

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
