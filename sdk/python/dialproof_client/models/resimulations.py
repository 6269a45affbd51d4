from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar

from attrs import define as _attrs_define
from attrs import field as _attrs_field

if TYPE_CHECKING:
    from ..models.resimulation import Resimulation


T = TypeVar("T", bound="Resimulations")


@_attrs_define
class Resimulations:
    """
    Attributes:
        queued_count (int):
        failed_count (int):
        results (list[Resimulation]):
    """

    queued_count: int
    failed_count: int
    results: list[Resimulation]
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        queued_count = self.queued_count

        failed_count = self.failed_count

        results = []
        for results_item_data in self.results:
            results_item = results_item_data.to_dict()
            results.append(results_item)

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "queued_count": queued_count,
                "failed_count": failed_count,
                "results": results,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.resimulation import Resimulation  # noqa: PLC0415

        d = dict(src_dict)
        queued_count = d.pop("queued_count")

        failed_count = d.pop("failed_count")

        results = []
        _results = d.pop("results")
        for results_item_data in _results:
            results_item = Resimulation.from_dict(results_item_data)

            results.append(results_item)

        resimulations = cls(
            queued_count=queued_count,
            failed_count=failed_count,
            results=results,
        )

        resimulations.additional_properties = d
        return resimulations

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
