from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.line_status_state import LineStatusState, check_line_status_state
from ..types import UNSET, Unset

T = TypeVar("T", bound="LineStatus")


@_attrs_define
class LineStatus:
    """
    Attributes:
        name (str):
        kind (str):
        state (LineStatusState):
        fault (None | str | Unset):
        given_up (bool | Unset):  Default: False.
        run_id (None | str | Unset):
        simulation_id (None | str | Unset):
        node (None | str | Unset):
    """

    name: str
    kind: str
    state: LineStatusState
    fault: None | str | Unset = UNSET
    given_up: bool | Unset = False
    run_id: None | str | Unset = UNSET
    simulation_id: None | str | Unset = UNSET
    node: None | str | Unset = UNSET
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        name = self.name

        kind = self.kind

        state: str = self.state

        fault: None | str | Unset
        if isinstance(self.fault, Unset):
            fault = UNSET
        else:
            fault = self.fault

        given_up = self.given_up

        run_id: None | str | Unset
        if isinstance(self.run_id, Unset):
            run_id = UNSET
        else:
            run_id = self.run_id

        simulation_id: None | str | Unset
        if isinstance(self.simulation_id, Unset):
            simulation_id = UNSET
        else:
            simulation_id = self.simulation_id

        node: None | str | Unset
        if isinstance(self.node, Unset):
            node = UNSET
        else:
            node = self.node

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "name": name,
                "kind": kind,
                "state": state,
            }
        )
        if fault is not UNSET:
            field_dict["fault"] = fault
        if given_up is not UNSET:
            field_dict["given_up"] = given_up
        if run_id is not UNSET:
            field_dict["run_id"] = run_id
        if simulation_id is not UNSET:
            field_dict["simulation_id"] = simulation_id
        if node is not UNSET:
            field_dict["node"] = node

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        name = d.pop("name")

        kind = d.pop("kind")

        state = check_line_status_state(d.pop("state"))

        def _parse_fault(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        fault = _parse_fault(d.pop("fault", UNSET))

        given_up = d.pop("given_up", UNSET)

        def _parse_run_id(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        run_id = _parse_run_id(d.pop("run_id", UNSET))

        def _parse_simulation_id(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        simulation_id = _parse_simulation_id(d.pop("simulation_id", UNSET))

        def _parse_node(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        node = _parse_node(d.pop("node", UNSET))

        line_status = cls(
            name=name,
            kind=kind,
            state=state,
            fault=fault,
            given_up=given_up,
            run_id=run_id,
            simulation_id=simulation_id,
            node=node,
        )

        line_status.additional_properties = d
        return line_status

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
