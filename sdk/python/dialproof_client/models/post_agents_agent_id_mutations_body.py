from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.post_agents_agent_id_mutations_body_config_overrides import (
        PostAgentsAgentIdMutationsBodyConfigOverrides,
    )
    from ..models.post_agents_agent_id_mutations_body_parameter_values import (
        PostAgentsAgentIdMutationsBodyParameterValues,
    )


T = TypeVar("T", bound="PostAgentsAgentIdMutationsBody")


@_attrs_define
class PostAgentsAgentIdMutationsBody:
    """
    Attributes:
        display_name (str):
        agent_id (str | Unset):
        description (str | Unset):  Default: ''.
        config_overrides (PostAgentsAgentIdMutationsBodyConfigOverrides | Unset):
        parameter_values (PostAgentsAgentIdMutationsBodyParameterValues | Unset):
    """

    display_name: str
    agent_id: str | Unset = UNSET
    description: str | Unset = ""
    config_overrides: PostAgentsAgentIdMutationsBodyConfigOverrides | Unset = UNSET
    parameter_values: PostAgentsAgentIdMutationsBodyParameterValues | Unset = UNSET
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        display_name = self.display_name

        agent_id = self.agent_id

        description = self.description

        config_overrides: dict[str, Any] | Unset = UNSET
        if not isinstance(self.config_overrides, Unset):
            config_overrides = self.config_overrides.to_dict()

        parameter_values: dict[str, Any] | Unset = UNSET
        if not isinstance(self.parameter_values, Unset):
            parameter_values = self.parameter_values.to_dict()

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "display_name": display_name,
            }
        )
        if agent_id is not UNSET:
            field_dict["agent_id"] = agent_id
        if description is not UNSET:
            field_dict["description"] = description
        if config_overrides is not UNSET:
            field_dict["config_overrides"] = config_overrides
        if parameter_values is not UNSET:
            field_dict["parameter_values"] = parameter_values

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.post_agents_agent_id_mutations_body_config_overrides import (
            PostAgentsAgentIdMutationsBodyConfigOverrides,  # noqa: PLC0415
        )
        from ..models.post_agents_agent_id_mutations_body_parameter_values import (
            PostAgentsAgentIdMutationsBodyParameterValues,  # noqa: PLC0415
        )

        d = dict(src_dict)
        display_name = d.pop("display_name")

        agent_id = d.pop("agent_id", UNSET)

        description = d.pop("description", UNSET)

        _config_overrides = d.pop("config_overrides", UNSET)
        config_overrides: PostAgentsAgentIdMutationsBodyConfigOverrides | Unset
        if isinstance(_config_overrides, Unset):
            config_overrides = UNSET
        else:
            config_overrides = PostAgentsAgentIdMutationsBodyConfigOverrides.from_dict(_config_overrides)

        _parameter_values = d.pop("parameter_values", UNSET)
        parameter_values: PostAgentsAgentIdMutationsBodyParameterValues | Unset
        if isinstance(_parameter_values, Unset):
            parameter_values = UNSET
        else:
            parameter_values = PostAgentsAgentIdMutationsBodyParameterValues.from_dict(_parameter_values)

        post_agents_agent_id_mutations_body = cls(
            display_name=display_name,
            agent_id=agent_id,
            description=description,
            config_overrides=config_overrides,
            parameter_values=parameter_values,
        )

        post_agents_agent_id_mutations_body.additional_properties = d
        return post_agents_agent_id_mutations_body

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
