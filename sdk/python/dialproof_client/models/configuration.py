from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.agent import Agent
    from ..models.configuration_metrics import ConfigurationMetrics
    from ..models.configuration_other_flows import ConfigurationOtherFlows
    from ..models.configuration_settings import ConfigurationSettings
    from ..models.persona import Persona
    from ..models.test_set import TestSet


T = TypeVar("T", bound="Configuration")


@_attrs_define
class Configuration:
    """
    Attributes:
        dialproof (str):
        agent (Agent):
        persona (Persona):
        test_set (TestSet):
        metrics (ConfigurationMetrics):
        other_flows (ConfigurationOtherFlows):
        settings (ConfigurationSettings):
        mutation_name (None | str | Unset):
        flow_metric_id (None | str | Unset):
        is_upload (bool | Unset):  Default: False.
    """

    dialproof: str
    agent: Agent
    persona: Persona
    test_set: TestSet
    metrics: ConfigurationMetrics
    other_flows: ConfigurationOtherFlows
    settings: ConfigurationSettings
    mutation_name: None | str | Unset = UNSET
    flow_metric_id: None | str | Unset = UNSET
    is_upload: bool | Unset = False
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        dialproof = self.dialproof

        agent = self.agent.to_dict()

        persona = self.persona.to_dict()

        test_set = self.test_set.to_dict()

        metrics = self.metrics.to_dict()

        other_flows = self.other_flows.to_dict()

        settings = self.settings.to_dict()

        mutation_name: None | str | Unset
        if isinstance(self.mutation_name, Unset):
            mutation_name = UNSET
        else:
            mutation_name = self.mutation_name

        flow_metric_id: None | str | Unset
        if isinstance(self.flow_metric_id, Unset):
            flow_metric_id = UNSET
        else:
            flow_metric_id = self.flow_metric_id

        is_upload = self.is_upload

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "dialproof": dialproof,
                "agent": agent,
                "persona": persona,
                "test_set": test_set,
                "metrics": metrics,
                "other_flows": other_flows,
                "settings": settings,
            }
        )
        if mutation_name is not UNSET:
            field_dict["mutation_name"] = mutation_name
        if flow_metric_id is not UNSET:
            field_dict["flow_metric_id"] = flow_metric_id
        if is_upload is not UNSET:
            field_dict["is_upload"] = is_upload

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.agent import Agent  # noqa: PLC0415
        from ..models.configuration_metrics import ConfigurationMetrics  # noqa: PLC0415
        from ..models.configuration_other_flows import ConfigurationOtherFlows  # noqa: PLC0415
        from ..models.configuration_settings import ConfigurationSettings  # noqa: PLC0415
        from ..models.persona import Persona  # noqa: PLC0415
        from ..models.test_set import TestSet  # noqa: PLC0415

        d = dict(src_dict)
        dialproof = d.pop("dialproof")

        agent = Agent.from_dict(d.pop("agent"))

        persona = Persona.from_dict(d.pop("persona"))

        test_set = TestSet.from_dict(d.pop("test_set"))

        metrics = ConfigurationMetrics.from_dict(d.pop("metrics"))

        other_flows = ConfigurationOtherFlows.from_dict(d.pop("other_flows"))

        settings = ConfigurationSettings.from_dict(d.pop("settings"))

        def _parse_mutation_name(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        mutation_name = _parse_mutation_name(d.pop("mutation_name", UNSET))

        def _parse_flow_metric_id(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        flow_metric_id = _parse_flow_metric_id(d.pop("flow_metric_id", UNSET))

        is_upload = d.pop("is_upload", UNSET)

        configuration = cls(
            dialproof=dialproof,
            agent=agent,
            persona=persona,
            test_set=test_set,
            metrics=metrics,
            other_flows=other_flows,
            settings=settings,
            mutation_name=mutation_name,
            flow_metric_id=flow_metric_id,
            is_upload=is_upload,
        )

        configuration.additional_properties = d
        return configuration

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
