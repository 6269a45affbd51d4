from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.rerun_status import RerunStatus, check_rerun_status
from ..types import UNSET, Unset

T = TypeVar("T", bound="Rerun")


@_attrs_define
class Rerun:
    """
    Attributes:
        simulation_id (str):
        status (RerunStatus | Unset):  Default: 'QUEUED'.
        error (None | str | Unset):
    """

    simulation_id: str
    status: RerunStatus | Unset = "QUEUED"
    error: None | str | Unset = UNSET
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        simulation_id = self.simulation_id

        status: str | Unset = UNSET
        if not isinstance(self.status, Unset):
            status = self.status

        error: None | str | Unset
        if isinstance(self.error, Unset):
            error = UNSET
        else:
            error = self.error

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "simulation_id": simulation_id,
            }
        )
        if status is not UNSET:
            field_dict["status"] = status
        if error is not UNSET:
            field_dict["error"] = error

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        simulation_id = d.pop("simulation_id")

        _status = d.pop("status", UNSET)
        status: RerunStatus | Unset
        if isinstance(_status, Unset):
            status = UNSET
        else:
            status = check_rerun_status(_status)

        def _parse_error(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        error = _parse_error(d.pop("error", UNSET))

        rerun = cls(
            simulation_id=simulation_id,
            status=status,
            error=error,
        )

        rerun.additional_properties = d
        return rerun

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
