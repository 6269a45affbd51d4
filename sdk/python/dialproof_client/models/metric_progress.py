from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar

from attrs import define as _attrs_define
from attrs import field as _attrs_field

T = TypeVar("T", bound="MetricProgress")


@_attrs_define
class MetricProgress:
    """
    Attributes:
        total_metrics (int):
        completed_metrics (int):
        failed_metrics (int):
        in_progress_metrics (int):
    """

    total_metrics: int
    completed_metrics: int
    failed_metrics: int
    in_progress_metrics: int
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        total_metrics = self.total_metrics

        completed_metrics = self.completed_metrics

        failed_metrics = self.failed_metrics

        in_progress_metrics = self.in_progress_metrics

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "total_metrics": total_metrics,
                "completed_metrics": completed_metrics,
                "failed_metrics": failed_metrics,
                "in_progress_metrics": in_progress_metrics,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        total_metrics = d.pop("total_metrics")

        completed_metrics = d.pop("completed_metrics")

        failed_metrics = d.pop("failed_metrics")

        in_progress_metrics = d.pop("in_progress_metrics")

        metric_progress = cls(
            total_metrics=total_metrics,
            completed_metrics=completed_metrics,
            failed_metrics=failed_metrics,
            in_progress_metrics=in_progress_metrics,
        )

        metric_progress.additional_properties = d
        return metric_progress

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
