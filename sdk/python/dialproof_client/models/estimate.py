from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.estimate_basis import EstimateBasis, check_estimate_basis

T = TypeVar("T", bound="Estimate")


@_attrs_define
class Estimate:
    """
    Attributes:
        calls (int):
        seconds (int):
        basis (EstimateBasis):
        gap_seconds (int | None):
        fits (bool):
        offered_paths_per_run (int | None):
        summary (str):
    """

    calls: int
    seconds: int
    basis: EstimateBasis
    gap_seconds: int | None
    fits: bool
    offered_paths_per_run: int | None
    summary: str
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        calls = self.calls

        seconds = self.seconds

        basis: str = self.basis

        gap_seconds: int | None
        gap_seconds = self.gap_seconds

        fits = self.fits

        offered_paths_per_run: int | None
        offered_paths_per_run = self.offered_paths_per_run

        summary = self.summary

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "calls": calls,
                "seconds": seconds,
                "basis": basis,
                "gap_seconds": gap_seconds,
                "fits": fits,
                "offered_paths_per_run": offered_paths_per_run,
                "summary": summary,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        calls = d.pop("calls")

        seconds = d.pop("seconds")

        basis = check_estimate_basis(d.pop("basis"))

        def _parse_gap_seconds(data: object) -> int | None:
            if data is None:
                return data
            return cast(int | None, data)

        gap_seconds = _parse_gap_seconds(d.pop("gap_seconds"))

        fits = d.pop("fits")

        def _parse_offered_paths_per_run(data: object) -> int | None:
            if data is None:
                return data
            return cast(int | None, data)

        offered_paths_per_run = _parse_offered_paths_per_run(d.pop("offered_paths_per_run"))

        summary = d.pop("summary")

        estimate = cls(
            calls=calls,
            seconds=seconds,
            basis=basis,
            gap_seconds=gap_seconds,
            fits=fits,
            offered_paths_per_run=offered_paths_per_run,
            summary=summary,
        )

        estimate.additional_properties = d
        return estimate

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
