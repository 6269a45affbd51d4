from __future__ import annotations

import datetime
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

if TYPE_CHECKING:
    from ..models.findings import Findings
    from ..models.subvalue import Subvalue


T = TypeVar("T", bound="Output")


@_attrs_define
class Output:
    """
    Attributes:
        metric_output_id (str):
        metric_id (str):
        metric_name (str):
        status (str):
        value (float | None | str):
        passed (bool | None):
        explanation (str):
        status_reason (None | str):
        result (Findings | None):
        subvalues_by_timestamp (list[Subvalue]):
        create_time (datetime.datetime):
    """

    metric_output_id: str
    metric_id: str
    metric_name: str
    status: str
    value: float | None | str
    passed: bool | None
    explanation: str
    status_reason: None | str
    result: Findings | None
    subvalues_by_timestamp: list[Subvalue]
    create_time: datetime.datetime
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        from ..models.findings import Findings  # noqa: PLC0415

        metric_output_id = self.metric_output_id

        metric_id = self.metric_id

        metric_name = self.metric_name

        status = self.status

        value: float | None | str
        value = self.value

        passed: bool | None
        passed = self.passed

        explanation = self.explanation

        status_reason: None | str
        status_reason = self.status_reason

        result: dict[str, Any] | None
        if isinstance(self.result, Findings):
            result = self.result.to_dict()
        else:
            result = self.result

        subvalues_by_timestamp = []
        for subvalues_by_timestamp_item_data in self.subvalues_by_timestamp:
            subvalues_by_timestamp_item = subvalues_by_timestamp_item_data.to_dict()
            subvalues_by_timestamp.append(subvalues_by_timestamp_item)

        create_time = self.create_time.isoformat()

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "metric_output_id": metric_output_id,
                "metric_id": metric_id,
                "metric_name": metric_name,
                "status": status,
                "value": value,
                "passed": passed,
                "explanation": explanation,
                "status_reason": status_reason,
                "result": result,
                "subvalues_by_timestamp": subvalues_by_timestamp,
                "create_time": create_time,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.findings import Findings  # noqa: PLC0415
        from ..models.subvalue import Subvalue  # noqa: PLC0415

        d = dict(src_dict)
        metric_output_id = d.pop("metric_output_id")

        metric_id = d.pop("metric_id")

        metric_name = d.pop("metric_name")

        status = d.pop("status")

        def _parse_value(data: object) -> float | None | str:
            if data is None:
                return data
            return cast(float | None | str, data)

        value = _parse_value(d.pop("value"))

        def _parse_passed(data: object) -> bool | None:
            if data is None:
                return data
            return cast(bool | None, data)

        passed = _parse_passed(d.pop("passed"))

        explanation = d.pop("explanation")

        def _parse_status_reason(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        status_reason = _parse_status_reason(d.pop("status_reason"))

        def _parse_result(data: object) -> Findings | None:
            if data is None:
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                result_type_0 = Findings.from_dict(data)

                return result_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(Findings | None, data)

        result = _parse_result(d.pop("result"))

        subvalues_by_timestamp = []
        _subvalues_by_timestamp = d.pop("subvalues_by_timestamp")
        for subvalues_by_timestamp_item_data in _subvalues_by_timestamp:
            subvalues_by_timestamp_item = Subvalue.from_dict(subvalues_by_timestamp_item_data)

            subvalues_by_timestamp.append(subvalues_by_timestamp_item)

        create_time = datetime.datetime.fromisoformat(d.pop("create_time"))

        output = cls(
            metric_output_id=metric_output_id,
            metric_id=metric_id,
            metric_name=metric_name,
            status=status,
            value=value,
            passed=passed,
            explanation=explanation,
            status_reason=status_reason,
            result=result,
            subvalues_by_timestamp=subvalues_by_timestamp,
            create_time=create_time,
        )

        output.additional_properties = d
        return output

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
