from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define

from ..types import UNSET, Unset

T = TypeVar("T", bound="OpeningHours")


@_attrs_define
class OpeningHours:
    """
    Attributes:
        time_zone (str):
        open_ (list[str]):
        closed_metric_id (str):
        country (None | str | Unset):
        subdivision (None | str | Unset):
        closures (list[str] | Unset):
        grace_minutes (int | Unset):  Default: 5.
        holiday_metric_id (None | str | Unset):
    """

    time_zone: str
    open_: list[str]
    closed_metric_id: str
    country: None | str | Unset = UNSET
    subdivision: None | str | Unset = UNSET
    closures: list[str] | Unset = UNSET
    grace_minutes: int | Unset = 5
    holiday_metric_id: None | str | Unset = UNSET

    def to_dict(self) -> dict[str, Any]:
        time_zone = self.time_zone

        open_ = self.open_

        closed_metric_id = self.closed_metric_id

        country: None | str | Unset
        if isinstance(self.country, Unset):
            country = UNSET
        else:
            country = self.country

        subdivision: None | str | Unset
        if isinstance(self.subdivision, Unset):
            subdivision = UNSET
        else:
            subdivision = self.subdivision

        closures: list[str] | Unset = UNSET
        if not isinstance(self.closures, Unset):
            closures = self.closures

        grace_minutes = self.grace_minutes

        holiday_metric_id: None | str | Unset
        if isinstance(self.holiday_metric_id, Unset):
            holiday_metric_id = UNSET
        else:
            holiday_metric_id = self.holiday_metric_id

        field_dict: dict[str, Any] = {}

        field_dict.update(
            {
                "time_zone": time_zone,
                "open": open_,
                "closed_metric_id": closed_metric_id,
            }
        )
        if country is not UNSET:
            field_dict["country"] = country
        if subdivision is not UNSET:
            field_dict["subdivision"] = subdivision
        if closures is not UNSET:
            field_dict["closures"] = closures
        if grace_minutes is not UNSET:
            field_dict["grace_minutes"] = grace_minutes
        if holiday_metric_id is not UNSET:
            field_dict["holiday_metric_id"] = holiday_metric_id

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        time_zone = d.pop("time_zone")

        open_ = cast(list[str], d.pop("open"))

        closed_metric_id = d.pop("closed_metric_id")

        def _parse_country(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        country = _parse_country(d.pop("country", UNSET))

        def _parse_subdivision(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        subdivision = _parse_subdivision(d.pop("subdivision", UNSET))

        closures = cast(list[str], d.pop("closures", UNSET))

        grace_minutes = d.pop("grace_minutes", UNSET)

        def _parse_holiday_metric_id(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        holiday_metric_id = _parse_holiday_metric_id(d.pop("holiday_metric_id", UNSET))

        opening_hours = cls(
            time_zone=time_zone,
            open_=open_,
            closed_metric_id=closed_metric_id,
            country=country,
            subdivision=subdivision,
            closures=closures,
            grace_minutes=grace_minutes,
            holiday_metric_id=holiday_metric_id,
        )

        return opening_hours
