from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

if TYPE_CHECKING:
    from ..models.results_metrics import ResultsMetrics


T = TypeVar("T", bound="Results")


@_attrs_define
class Results:
    """
    Attributes:
        output_ids (list[str]):
        metrics (ResultsMetrics):
    """

    output_ids: list[str]
    metrics: ResultsMetrics
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        output_ids = self.output_ids

        metrics = self.metrics.to_dict()

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "output_ids": output_ids,
                "metrics": metrics,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.results_metrics import ResultsMetrics  # noqa: PLC0415

        d = dict(src_dict)
        output_ids = cast(list[str], d.pop("output_ids"))

        metrics = ResultsMetrics.from_dict(d.pop("metrics"))

        results = cls(
            output_ids=output_ids,
            metrics=metrics,
        )

        results.additional_properties = d
        return results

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
