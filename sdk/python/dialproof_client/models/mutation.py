from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.mutation_config_overrides import MutationConfigOverrides
    from ..models.mutation_parameter_values import MutationParameterValues


T = TypeVar("T", bound="Mutation")


@_attrs_define
class Mutation:
    """
    Attributes:
        agent_id (str):
        display_name (str):
        description (str | Unset):  Default: ''.
        config_overrides (MutationConfigOverrides | Unset):
        parameter_values (MutationParameterValues | Unset):
    """

    agent_id: str
    display_name: str
    description: str | Unset = ""
    config_overrides: MutationConfigOverrides | Unset = UNSET
    parameter_values: MutationParameterValues | Unset = UNSET
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        agent_id = self.agent_id

        display_name = self.display_name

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
                "agent_id": agent_id,
                "display_name": display_name,
            }
        )
        if description is not UNSET:
            field_dict["description"] = description
        if config_overrides is not UNSET:
            field_dict["config_overrides"] = config_overrides
        if parameter_values is not UNSET:
            field_dict["parameter_values"] = parameter_values

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.mutation_config_overrides import MutationConfigOverrides  # noqa: PLC0415
        from ..models.mutation_parameter_values import MutationParameterValues  # noqa: PLC0415

        d = dict(src_dict)
        agent_id = d.pop("agent_id")

        display_name = d.pop("display_name")

        description = d.pop("description", UNSET)

        _config_overrides = d.pop("config_overrides", UNSET)
        config_overrides: MutationConfigOverrides | Unset
        if isinstance(_config_overrides, Unset):
            config_overrides = UNSET
        else:
            config_overrides = MutationConfigOverrides.from_dict(_config_overrides)

        _parameter_values = d.pop("parameter_values", UNSET)
        parameter_values: MutationParameterValues | Unset
        if isinstance(_parameter_values, Unset):
            parameter_values = UNSET
        else:
            parameter_values = MutationParameterValues.from_dict(_parameter_values)

        mutation = cls(
            agent_id=agent_id,
            display_name=display_name,
            description=description,
            config_overrides=config_overrides,
            parameter_values=parameter_values,
        )

        mutation.additional_properties = d
        return mutation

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
