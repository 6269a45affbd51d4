from __future__ import annotations

import datetime
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.metric_resource_criteria_source_type_0 import (
    MetricResourceCriteriaSourceType0,
    check_metric_resource_criteria_source_type_0,
)
from ..models.metric_resource_match_mode import MetricResourceMatchMode, check_metric_resource_match_mode
from ..models.metric_resource_metric_type import MetricResourceMetricType, check_metric_resource_metric_type
from ..models.metric_resource_position import MetricResourcePosition, check_metric_resource_position
from ..models.metric_resource_reporting_method_type_0 import (
    MetricResourceReportingMethodType0,
    check_metric_resource_reporting_method_type_0,
)
from ..models.metric_resource_role_type_0 import MetricResourceRoleType0, check_metric_resource_role_type_0
from ..models.metric_resource_success_end_reasons_type_0_item import (
    MetricResourceSuccessEndReasonsType0Item,
    check_metric_resource_success_end_reasons_type_0_item,
)
from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.condition import Condition
    from ..models.metric_metadata import MetricMetadata
    from ..models.metric_resource_ivr_flow_type_0 import MetricResourceIvrFlowType0


T = TypeVar("T", bound="MetricResource")


@_attrs_define
class MetricResource:
    """
    Attributes:
        metric_name (str):
        metric_type (MetricResourceMetricType):
        name (str):
        id (str):
        create_time (datetime.datetime):
        update_time (datetime.datetime):
        description (str | Unset):  Default: ''.
        target_condition (Condition | None | Unset):
        tags (list[str] | Unset):
        ivr_flow (MetricResourceIvrFlowType0 | None | Unset):
        metric_metadata (MetricMetadata | Unset):
        success_end_reasons (list[MetricResourceSuccessEndReasonsType0Item] | None | Unset):
        regex_pattern (None | str | Unset):
        role (MetricResourceRoleType0 | None | Unset):
        match_mode (MetricResourceMatchMode | Unset):  Default: 'presence'.
        position (MetricResourcePosition | Unset):  Default: 'any'.
        case_insensitive (bool | Unset):  Default: False.
        min_pause_duration_seconds (float | Unset):  Default: 3.0.
        metadata_field_key (None | str | Unset):
        prompt (None | str | Unset):
        categories (list[str] | None | Unset):
        min_value (float | None | Unset):
        max_value (float | None | Unset):
        criteria_source (MetricResourceCriteriaSourceType0 | None | Unset):
        criteria_path (None | str | Unset):
        criteria (list[str] | None | Unset):
        reporting_method (MetricResourceReportingMethodType0 | None | Unset):
    """

    metric_name: str
    metric_type: MetricResourceMetricType
    name: str
    id: str
    create_time: datetime.datetime
    update_time: datetime.datetime
    description: str | Unset = ""
    target_condition: Condition | None | Unset = UNSET
    tags: list[str] | Unset = UNSET
    ivr_flow: MetricResourceIvrFlowType0 | None | Unset = UNSET
    metric_metadata: MetricMetadata | Unset = UNSET
    success_end_reasons: list[MetricResourceSuccessEndReasonsType0Item] | None | Unset = UNSET
    regex_pattern: None | str | Unset = UNSET
    role: MetricResourceRoleType0 | None | Unset = UNSET
    match_mode: MetricResourceMatchMode | Unset = "presence"
    position: MetricResourcePosition | Unset = "any"
    case_insensitive: bool | Unset = False
    min_pause_duration_seconds: float | Unset = 3.0
    metadata_field_key: None | str | Unset = UNSET
    prompt: None | str | Unset = UNSET
    categories: list[str] | None | Unset = UNSET
    min_value: float | None | Unset = UNSET
    max_value: float | None | Unset = UNSET
    criteria_source: MetricResourceCriteriaSourceType0 | None | Unset = UNSET
    criteria_path: None | str | Unset = UNSET
    criteria: list[str] | None | Unset = UNSET
    reporting_method: MetricResourceReportingMethodType0 | None | Unset = UNSET
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        from ..models.condition import Condition  # noqa: PLC0415
        from ..models.metric_resource_ivr_flow_type_0 import MetricResourceIvrFlowType0  # noqa: PLC0415

        metric_name = self.metric_name

        metric_type: str = self.metric_type

        name = self.name

        id = self.id

        create_time = self.create_time.isoformat()

        update_time = self.update_time.isoformat()

        description = self.description

        target_condition: dict[str, Any] | None | Unset
        if isinstance(self.target_condition, Unset):
            target_condition = UNSET
        elif isinstance(self.target_condition, Condition):
            target_condition = self.target_condition.to_dict()
        else:
            target_condition = self.target_condition

        tags: list[str] | Unset = UNSET
        if not isinstance(self.tags, Unset):
            tags = self.tags

        ivr_flow: dict[str, Any] | None | Unset
        if isinstance(self.ivr_flow, Unset):
            ivr_flow = UNSET
        elif isinstance(self.ivr_flow, MetricResourceIvrFlowType0):
            ivr_flow = self.ivr_flow.to_dict()
        else:
            ivr_flow = self.ivr_flow

        metric_metadata: dict[str, Any] | Unset = UNSET
        if not isinstance(self.metric_metadata, Unset):
            metric_metadata = self.metric_metadata.to_dict()

        success_end_reasons: list[str] | None | Unset
        if isinstance(self.success_end_reasons, Unset):
            success_end_reasons = UNSET
        elif isinstance(self.success_end_reasons, list):
            success_end_reasons = []
            for success_end_reasons_type_0_item_data in self.success_end_reasons:
                success_end_reasons_type_0_item: str = success_end_reasons_type_0_item_data
                success_end_reasons.append(success_end_reasons_type_0_item)

        else:
            success_end_reasons = self.success_end_reasons

        regex_pattern: None | str | Unset
        if isinstance(self.regex_pattern, Unset):
            regex_pattern = UNSET
        else:
            regex_pattern = self.regex_pattern

        role: None | str | Unset
        if isinstance(self.role, Unset):
            role = UNSET
        elif isinstance(self.role, str):
            role = self.role
        else:
            role = self.role

        match_mode: str | Unset = UNSET
        if not isinstance(self.match_mode, Unset):
            match_mode = self.match_mode

        position: str | Unset = UNSET
        if not isinstance(self.position, Unset):
            position = self.position

        case_insensitive = self.case_insensitive

        min_pause_duration_seconds = self.min_pause_duration_seconds

        metadata_field_key: None | str | Unset
        if isinstance(self.metadata_field_key, Unset):
            metadata_field_key = UNSET
        else:
            metadata_field_key = self.metadata_field_key

        prompt: None | str | Unset
        if isinstance(self.prompt, Unset):
            prompt = UNSET
        else:
            prompt = self.prompt

        categories: list[str] | None | Unset
        if isinstance(self.categories, Unset):
            categories = UNSET
        elif isinstance(self.categories, list):
            categories = self.categories

        else:
            categories = self.categories

        min_value: float | None | Unset
        if isinstance(self.min_value, Unset):
            min_value = UNSET
        else:
            min_value = self.min_value

        max_value: float | None | Unset
        if isinstance(self.max_value, Unset):
            max_value = UNSET
        else:
            max_value = self.max_value

        criteria_source: None | str | Unset
        if isinstance(self.criteria_source, Unset):
            criteria_source = UNSET
        elif isinstance(self.criteria_source, str):
            criteria_source = self.criteria_source
        else:
            criteria_source = self.criteria_source

        criteria_path: None | str | Unset
        if isinstance(self.criteria_path, Unset):
            criteria_path = UNSET
        else:
            criteria_path = self.criteria_path

        criteria: list[str] | None | Unset
        if isinstance(self.criteria, Unset):
            criteria = UNSET
        elif isinstance(self.criteria, list):
            criteria = self.criteria

        else:
            criteria = self.criteria

        reporting_method: None | str | Unset
        if isinstance(self.reporting_method, Unset):
            reporting_method = UNSET
        elif isinstance(self.reporting_method, str):
            reporting_method = self.reporting_method
        else:
            reporting_method = self.reporting_method

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "metric_name": metric_name,
                "metric_type": metric_type,
                "name": name,
                "id": id,
                "create_time": create_time,
                "update_time": update_time,
            }
        )
        if description is not UNSET:
            field_dict["description"] = description
        if target_condition is not UNSET:
            field_dict["target_condition"] = target_condition
        if tags is not UNSET:
            field_dict["tags"] = tags
        if ivr_flow is not UNSET:
            field_dict["ivr_flow"] = ivr_flow
        if metric_metadata is not UNSET:
            field_dict["metric_metadata"] = metric_metadata
        if success_end_reasons is not UNSET:
            field_dict["success_end_reasons"] = success_end_reasons
        if regex_pattern is not UNSET:
            field_dict["regex_pattern"] = regex_pattern
        if role is not UNSET:
            field_dict["role"] = role
        if match_mode is not UNSET:
            field_dict["match_mode"] = match_mode
        if position is not UNSET:
            field_dict["position"] = position
        if case_insensitive is not UNSET:
            field_dict["case_insensitive"] = case_insensitive
        if min_pause_duration_seconds is not UNSET:
            field_dict["min_pause_duration_seconds"] = min_pause_duration_seconds
        if metadata_field_key is not UNSET:
            field_dict["metadata_field_key"] = metadata_field_key
        if prompt is not UNSET:
            field_dict["prompt"] = prompt
        if categories is not UNSET:
            field_dict["categories"] = categories
        if min_value is not UNSET:
            field_dict["min_value"] = min_value
        if max_value is not UNSET:
            field_dict["max_value"] = max_value
        if criteria_source is not UNSET:
            field_dict["criteria_source"] = criteria_source
        if criteria_path is not UNSET:
            field_dict["criteria_path"] = criteria_path
        if criteria is not UNSET:
            field_dict["criteria"] = criteria
        if reporting_method is not UNSET:
            field_dict["reporting_method"] = reporting_method

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.condition import Condition  # noqa: PLC0415
        from ..models.metric_metadata import MetricMetadata  # noqa: PLC0415
        from ..models.metric_resource_ivr_flow_type_0 import MetricResourceIvrFlowType0  # noqa: PLC0415

        d = dict(src_dict)
        metric_name = d.pop("metric_name")

        metric_type = check_metric_resource_metric_type(d.pop("metric_type"))

        name = d.pop("name")

        id = d.pop("id")

        create_time = datetime.datetime.fromisoformat(d.pop("create_time"))

        update_time = datetime.datetime.fromisoformat(d.pop("update_time"))

        description = d.pop("description", UNSET)

        def _parse_target_condition(data: object) -> Condition | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                target_condition_type_0 = Condition.from_dict(data)

                return target_condition_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(Condition | None | Unset, data)

        target_condition = _parse_target_condition(d.pop("target_condition", UNSET))

        tags = cast(list[str], d.pop("tags", UNSET))

        def _parse_ivr_flow(data: object) -> MetricResourceIvrFlowType0 | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                ivr_flow_type_0 = MetricResourceIvrFlowType0.from_dict(data)

                return ivr_flow_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(MetricResourceIvrFlowType0 | None | Unset, data)

        ivr_flow = _parse_ivr_flow(d.pop("ivr_flow", UNSET))

        _metric_metadata = d.pop("metric_metadata", UNSET)
        metric_metadata: MetricMetadata | Unset
        if isinstance(_metric_metadata, Unset):
            metric_metadata = UNSET
        else:
            metric_metadata = MetricMetadata.from_dict(_metric_metadata)

        def _parse_success_end_reasons(data: object) -> list[MetricResourceSuccessEndReasonsType0Item] | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, list):
                    raise TypeError()
                success_end_reasons_type_0 = []
                _success_end_reasons_type_0 = data
                for success_end_reasons_type_0_item_data in _success_end_reasons_type_0:
                    success_end_reasons_type_0_item = check_metric_resource_success_end_reasons_type_0_item(
                        success_end_reasons_type_0_item_data
                    )

                    success_end_reasons_type_0.append(success_end_reasons_type_0_item)

                return success_end_reasons_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(list[MetricResourceSuccessEndReasonsType0Item] | None | Unset, data)

        success_end_reasons = _parse_success_end_reasons(d.pop("success_end_reasons", UNSET))

        def _parse_regex_pattern(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        regex_pattern = _parse_regex_pattern(d.pop("regex_pattern", UNSET))

        def _parse_role(data: object) -> MetricResourceRoleType0 | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                role_type_0 = check_metric_resource_role_type_0(data)

                return role_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(MetricResourceRoleType0 | None | Unset, data)

        role = _parse_role(d.pop("role", UNSET))

        _match_mode = d.pop("match_mode", UNSET)
        match_mode: MetricResourceMatchMode | Unset
        if isinstance(_match_mode, Unset):
            match_mode = UNSET
        else:
            match_mode = check_metric_resource_match_mode(_match_mode)

        _position = d.pop("position", UNSET)
        position: MetricResourcePosition | Unset
        if isinstance(_position, Unset):
            position = UNSET
        else:
            position = check_metric_resource_position(_position)

        case_insensitive = d.pop("case_insensitive", UNSET)

        min_pause_duration_seconds = d.pop("min_pause_duration_seconds", UNSET)

        def _parse_metadata_field_key(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        metadata_field_key = _parse_metadata_field_key(d.pop("metadata_field_key", UNSET))

        def _parse_prompt(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        prompt = _parse_prompt(d.pop("prompt", UNSET))

        def _parse_categories(data: object) -> list[str] | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, list):
                    raise TypeError()
                categories_type_0 = cast(list[str], data)

                return categories_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(list[str] | None | Unset, data)

        categories = _parse_categories(d.pop("categories", UNSET))

        def _parse_min_value(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        min_value = _parse_min_value(d.pop("min_value", UNSET))

        def _parse_max_value(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        max_value = _parse_max_value(d.pop("max_value", UNSET))

        def _parse_criteria_source(data: object) -> MetricResourceCriteriaSourceType0 | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                criteria_source_type_0 = check_metric_resource_criteria_source_type_0(data)

                return criteria_source_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(MetricResourceCriteriaSourceType0 | None | Unset, data)

        criteria_source = _parse_criteria_source(d.pop("criteria_source", UNSET))

        def _parse_criteria_path(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        criteria_path = _parse_criteria_path(d.pop("criteria_path", UNSET))

        def _parse_criteria(data: object) -> list[str] | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, list):
                    raise TypeError()
                criteria_type_0 = cast(list[str], data)

                return criteria_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(list[str] | None | Unset, data)

        criteria = _parse_criteria(d.pop("criteria", UNSET))

        def _parse_reporting_method(data: object) -> MetricResourceReportingMethodType0 | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                reporting_method_type_0 = check_metric_resource_reporting_method_type_0(data)

                return reporting_method_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(MetricResourceReportingMethodType0 | None | Unset, data)

        reporting_method = _parse_reporting_method(d.pop("reporting_method", UNSET))

        metric_resource = cls(
            metric_name=metric_name,
            metric_type=metric_type,
            name=name,
            id=id,
            create_time=create_time,
            update_time=update_time,
            description=description,
            target_condition=target_condition,
            tags=tags,
            ivr_flow=ivr_flow,
            metric_metadata=metric_metadata,
            success_end_reasons=success_end_reasons,
            regex_pattern=regex_pattern,
            role=role,
            match_mode=match_mode,
            position=position,
            case_insensitive=case_insensitive,
            min_pause_duration_seconds=min_pause_duration_seconds,
            metadata_field_key=metadata_field_key,
            prompt=prompt,
            categories=categories,
            min_value=min_value,
            max_value=max_value,
            criteria_source=criteria_source,
            criteria_path=criteria_path,
            criteria=criteria,
            reporting_method=reporting_method,
        )

        metric_resource.additional_properties = d
        return metric_resource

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
