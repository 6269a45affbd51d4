from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

if TYPE_CHECKING:
    from ..models.drafted_cases_item import DraftedCasesItem


T = TypeVar("T", bound="Drafted")


@_attrs_define
class Drafted:
    """
    Attributes:
        case_count (int):
        cases (list[DraftedCasesItem]):
        notes (list[str]):
    """

    case_count: int
    cases: list[DraftedCasesItem]
    notes: list[str]
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        case_count = self.case_count

        cases = []
        for cases_item_data in self.cases:
            cases_item = cases_item_data.to_dict()
            cases.append(cases_item)

        notes = self.notes

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "case_count": case_count,
                "cases": cases,
                "notes": notes,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.drafted_cases_item import DraftedCasesItem  # noqa: PLC0415

        d = dict(src_dict)
        case_count = d.pop("case_count")

        cases = []
        _cases = d.pop("cases")
        for cases_item_data in _cases:
            cases_item = DraftedCasesItem.from_dict(cases_item_data)

            cases.append(cases_item)

        notes = cast(list[str], d.pop("notes"))

        drafted = cls(
            case_count=case_count,
            cases=cases,
            notes=notes,
        )

        drafted.additional_properties = d
        return drafted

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
