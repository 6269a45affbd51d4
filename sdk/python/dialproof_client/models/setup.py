from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.setup_mock_tool_results import SetupMockToolResults
    from ..models.setup_variables import SetupVariables


T = TypeVar("T", bound="Setup")


@_attrs_define
class Setup:
    """
    Attributes:
        agent_id (str):
        variables (SetupVariables | Unset):
        mock_tool_results (SetupMockToolResults | Unset):
        scenario_id (None | str | Unset):
    """

    agent_id: str
    variables: SetupVariables | Unset = UNSET
    mock_tool_results: SetupMockToolResults | Unset = UNSET
    scenario_id: None | str | Unset = UNSET
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        agent_id = self.agent_id

        variables: dict[str, Any] | Unset = UNSET
        if not isinstance(self.variables, Unset):
            variables = self.variables.to_dict()

        mock_tool_results: dict[str, Any] | Unset = UNSET
        if not isinstance(self.mock_tool_results, Unset):
            mock_tool_results = self.mock_tool_results.to_dict()

        scenario_id: None | str | Unset
        if isinstance(self.scenario_id, Unset):
            scenario_id = UNSET
        else:
            scenario_id = self.scenario_id

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "agent_id": agent_id,
            }
        )
        if variables is not UNSET:
            field_dict["variables"] = variables
        if mock_tool_results is not UNSET:
            field_dict["mock_tool_results"] = mock_tool_results
        if scenario_id is not UNSET:
            field_dict["scenario_id"] = scenario_id

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.setup_mock_tool_results import SetupMockToolResults  # noqa: PLC0415
        from ..models.setup_variables import SetupVariables  # noqa: PLC0415

        d = dict(src_dict)
        agent_id = d.pop("agent_id")

        _variables = d.pop("variables", UNSET)
        variables: SetupVariables | Unset
        if isinstance(_variables, Unset):
            variables = UNSET
        else:
            variables = SetupVariables.from_dict(_variables)

        _mock_tool_results = d.pop("mock_tool_results", UNSET)
        mock_tool_results: SetupMockToolResults | Unset
        if isinstance(_mock_tool_results, Unset):
            mock_tool_results = UNSET
        else:
            mock_tool_results = SetupMockToolResults.from_dict(_mock_tool_results)

        def _parse_scenario_id(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        scenario_id = _parse_scenario_id(d.pop("scenario_id", UNSET))

        setup = cls(
            agent_id=agent_id,
            variables=variables,
            mock_tool_results=mock_tool_results,
            scenario_id=scenario_id,
        )

        setup.additional_properties = d
        return setup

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
