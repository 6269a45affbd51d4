from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

if TYPE_CHECKING:
    from ..models.imported_cases_item import ImportedCasesItem
    from ..models.test_set_resource import TestSetResource


T = TypeVar("T", bound="Imported")


@_attrs_define
class Imported:
    """
    Attributes:
        case_count (int):
        cases (list[ImportedCasesItem]):
        notes (list[str]):
        test_set (None | TestSetResource):
    """

    case_count: int
    cases: list[ImportedCasesItem]
    notes: list[str]
    test_set: None | TestSetResource
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        from ..models.test_set_resource import TestSetResource  # noqa: PLC0415

        case_count = self.case_count

        cases = []
        for cases_item_data in self.cases:
            cases_item = cases_item_data.to_dict()
            cases.append(cases_item)

        notes = self.notes

        test_set: dict[str, Any] | None
        if isinstance(self.test_set, TestSetResource):
            test_set = self.test_set.to_dict()
        else:
            test_set = self.test_set

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "case_count": case_count,
                "cases": cases,
                "notes": notes,
                "test_set": test_set,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.imported_cases_item import ImportedCasesItem  # noqa: PLC0415
        from ..models.test_set_resource import TestSetResource  # noqa: PLC0415

        d = dict(src_dict)
        case_count = d.pop("case_count")

        cases = []
        _cases = d.pop("cases")
        for cases_item_data in _cases:
            cases_item = ImportedCasesItem.from_dict(cases_item_data)

            cases.append(cases_item)

        notes = cast(list[str], d.pop("notes"))

        def _parse_test_set(data: object) -> None | TestSetResource:
            if data is None:
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                test_set_type_0 = TestSetResource.from_dict(data)

                return test_set_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(None | TestSetResource, data)

        test_set = _parse_test_set(d.pop("test_set"))

        imported = cls(
            case_count=case_count,
            cases=cases,
            notes=notes,
            test_set=test_set,
        )

        imported.additional_properties = d
        return imported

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
