from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar

from attrs import define as _attrs_define
from attrs import field as _attrs_field

T = TypeVar("T", bound="Progress")


@_attrs_define
class Progress:
    """
    Attributes:
        total_test_cases (int):
        completed_test_cases (int):
        failed_test_cases (int):
        in_progress_test_cases (int):
    """

    total_test_cases: int
    completed_test_cases: int
    failed_test_cases: int
    in_progress_test_cases: int
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        total_test_cases = self.total_test_cases

        completed_test_cases = self.completed_test_cases

        failed_test_cases = self.failed_test_cases

        in_progress_test_cases = self.in_progress_test_cases

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "total_test_cases": total_test_cases,
                "completed_test_cases": completed_test_cases,
                "failed_test_cases": failed_test_cases,
                "in_progress_test_cases": in_progress_test_cases,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        total_test_cases = d.pop("total_test_cases")

        completed_test_cases = d.pop("completed_test_cases")

        failed_test_cases = d.pop("failed_test_cases")

        in_progress_test_cases = d.pop("in_progress_test_cases")

        progress = cls(
            total_test_cases=total_test_cases,
            completed_test_cases=completed_test_cases,
            failed_test_cases=failed_test_cases,
            in_progress_test_cases=in_progress_test_cases,
        )

        progress.additional_properties = d
        return progress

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
