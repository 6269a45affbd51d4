from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.metric_values_output_type import MetricValuesOutputType, check_metric_values_output_type

if TYPE_CHECKING:
    from ..models.metric_value import MetricValue


T = TypeVar("T", bound="MetricValues")


@_attrs_define
class MetricValues:
    """
    Attributes:
        metric_id (str):
        metric_name (str):
        output_type (MetricValuesOutputType):
        values (list[MetricValue]):
    """

    metric_id: str
    metric_name: str
    output_type: MetricValuesOutputType
    values: list[MetricValue]
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        metric_id = self.metric_id

        metric_name = self.metric_name

        output_type: str = self.output_type

        values = []
        for values_item_data in self.values:
            values_item = values_item_data.to_dict()
            values.append(values_item)

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "metric_id": metric_id,
                "metric_name": metric_name,
                "output_type": output_type,
                "values": values,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.metric_value import MetricValue  # noqa: PLC0415

        d = dict(src_dict)
        metric_id = d.pop("metric_id")

        metric_name = d.pop("metric_name")

        output_type = check_metric_values_output_type(d.pop("output_type"))

        values = []
        _values = d.pop("values")
        for values_item_data in _values:
            values_item = MetricValue.from_dict(values_item_data)

            values.append(values_item)

        metric_values = cls(
            metric_id=metric_id,
            metric_name=metric_name,
            output_type=output_type,
            values=values,
        )

        metric_values.additional_properties = d
        return metric_values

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
