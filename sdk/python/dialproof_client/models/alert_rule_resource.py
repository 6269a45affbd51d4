from __future__ import annotations

import datetime
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.condition import Condition


T = TypeVar("T", bound="AlertRuleResource")


@_attrs_define
class AlertRuleResource:
    """
    Attributes:
        display_name (str):
        metric_id (str):
        condition (Condition):
        name (str):
        id (str):
        create_time (datetime.datetime):
        update_time (datetime.datetime):
        agent_id (None | str | Unset):
        enabled (bool | Unset):  Default: True.
    """

    display_name: str
    metric_id: str
    condition: Condition
    name: str
    id: str
    create_time: datetime.datetime
    update_time: datetime.datetime
    agent_id: None | str | Unset = UNSET
    enabled: bool | Unset = True
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        display_name = self.display_name

        metric_id = self.metric_id

        condition = self.condition.to_dict()

        name = self.name

        id = self.id

        create_time = self.create_time.isoformat()

        update_time = self.update_time.isoformat()

        agent_id: None | str | Unset
        if isinstance(self.agent_id, Unset):
            agent_id = UNSET
        else:
            agent_id = self.agent_id

        enabled = self.enabled

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "display_name": display_name,
                "metric_id": metric_id,
                "condition": condition,
                "name": name,
                "id": id,
                "create_time": create_time,
                "update_time": update_time,
            }
        )
        if agent_id is not UNSET:
            field_dict["agent_id"] = agent_id
        if enabled is not UNSET:
            field_dict["enabled"] = enabled

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.condition import Condition  # noqa: PLC0415

        d = dict(src_dict)
        display_name = d.pop("display_name")

        metric_id = d.pop("metric_id")

        condition = Condition.from_dict(d.pop("condition"))

        name = d.pop("name")

        id = d.pop("id")

        create_time = datetime.datetime.fromisoformat(d.pop("create_time"))

        update_time = datetime.datetime.fromisoformat(d.pop("update_time"))

        def _parse_agent_id(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        agent_id = _parse_agent_id(d.pop("agent_id", UNSET))

        enabled = d.pop("enabled", UNSET)

        alert_rule_resource = cls(
            display_name=display_name,
            metric_id=metric_id,
            condition=condition,
            name=name,
            id=id,
            create_time=create_time,
            update_time=update_time,
            agent_id=agent_id,
            enabled=enabled,
        )

        alert_rule_resource.additional_properties = d
        return alert_rule_resource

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
