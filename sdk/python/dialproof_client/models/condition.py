from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.condition_comparison_operator import ConditionComparisonOperator, check_condition_comparison_operator
from ..types import UNSET, Unset

T = TypeVar("T", bound="Condition")


@_attrs_define
class Condition:
    """
    Attributes:
        comparison_operator (ConditionComparisonOperator):
        target_float (float | None | Unset):
        target_values (list[str] | None | Unset):
    """

    comparison_operator: ConditionComparisonOperator
    target_float: float | None | Unset = UNSET
    target_values: list[str] | None | Unset = UNSET
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        comparison_operator: str = self.comparison_operator

        target_float: float | None | Unset
        if isinstance(self.target_float, Unset):
            target_float = UNSET
        else:
            target_float = self.target_float

        target_values: list[str] | None | Unset
        if isinstance(self.target_values, Unset):
            target_values = UNSET
        elif isinstance(self.target_values, list):
            target_values = self.target_values

        else:
            target_values = self.target_values

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "comparison_operator": comparison_operator,
            }
        )
        if target_float is not UNSET:
            field_dict["target_float"] = target_float
        if target_values is not UNSET:
            field_dict["target_values"] = target_values

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        comparison_operator = check_condition_comparison_operator(d.pop("comparison_operator"))

        def _parse_target_float(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        target_float = _parse_target_float(d.pop("target_float", UNSET))

        def _parse_target_values(data: object) -> list[str] | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, list):
                    raise TypeError()
                target_values_type_0 = cast(list[str], data)

                return target_values_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(list[str] | None | Unset, data)

        target_values = _parse_target_values(d.pop("target_values", UNSET))

        condition = cls(
            comparison_operator=comparison_operator,
            target_float=target_float,
            target_values=target_values,
        )

        condition.additional_properties = d
        return condition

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
