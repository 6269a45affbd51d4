from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.output import Output


T = TypeVar("T", bound="OutputOrOutputs")


@_attrs_define
class OutputOrOutputs:
    """
    Attributes:
        metric (None | Output | Unset):
        metric_outputs (list[Output] | Unset):
    """

    metric: None | Output | Unset = UNSET
    metric_outputs: list[Output] | Unset = UNSET
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        from ..models.output import Output  # noqa: PLC0415

        metric: dict[str, Any] | None | Unset
        if isinstance(self.metric, Unset):
            metric = UNSET
        elif isinstance(self.metric, Output):
            metric = self.metric.to_dict()
        else:
            metric = self.metric

        metric_outputs: list[dict[str, Any]] | Unset = UNSET
        if not isinstance(self.metric_outputs, Unset):
            metric_outputs = []
            for metric_outputs_item_data in self.metric_outputs:
                metric_outputs_item = metric_outputs_item_data.to_dict()
                metric_outputs.append(metric_outputs_item)

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update({})
        if metric is not UNSET:
            field_dict["metric"] = metric
        if metric_outputs is not UNSET:
            field_dict["metric_outputs"] = metric_outputs

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.output import Output  # noqa: PLC0415

        d = dict(src_dict)

        def _parse_metric(data: object) -> None | Output | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                metric_type_0 = Output.from_dict(data)

                return metric_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(None | Output | Unset, data)

        metric = _parse_metric(d.pop("metric", UNSET))

        _metric_outputs = d.pop("metric_outputs", UNSET)
        metric_outputs: list[Output] | Unset = UNSET
        if _metric_outputs is not UNSET:
            metric_outputs = []
            for metric_outputs_item_data in _metric_outputs:
                metric_outputs_item = Output.from_dict(metric_outputs_item_data)

                metric_outputs.append(metric_outputs_item)

        output_or_outputs = cls(
            metric=metric,
            metric_outputs=metric_outputs,
        )

        output_or_outputs.additional_properties = d
        return output_or_outputs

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
