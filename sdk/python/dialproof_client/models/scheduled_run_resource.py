from __future__ import annotations

import datetime
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.estimate import Estimate
    from ..models.miss import Miss


T = TypeVar("T", bound="ScheduledRunResource")


@_attrs_define
class ScheduledRunResource:
    """
    Attributes:
        display_name (str):
        run_template_id (str):
        schedule_expression (str):
        name (str):
        id (str):
        create_time (datetime.datetime):
        update_time (datetime.datetime):
        last_run_at (datetime.datetime | None):
        last_run_id (None | str):
        next_run_at (datetime.datetime | None):
        miss (Miss | None):
        estimate (Estimate | None):
        problem (None | str):
        schedule_timezone (str | Unset):  Default: 'UTC'.
        enabled (bool | Unset):  Default: True.
        start_time (datetime.datetime | None | Unset):
        end_time (datetime.datetime | None | Unset):
        paths_per_run (int | None | Unset):
    """

    display_name: str
    run_template_id: str
    schedule_expression: str
    name: str
    id: str
    create_time: datetime.datetime
    update_time: datetime.datetime
    last_run_at: datetime.datetime | None
    last_run_id: None | str
    next_run_at: datetime.datetime | None
    miss: Miss | None
    estimate: Estimate | None
    problem: None | str
    schedule_timezone: str | Unset = "UTC"
    enabled: bool | Unset = True
    start_time: datetime.datetime | None | Unset = UNSET
    end_time: datetime.datetime | None | Unset = UNSET
    paths_per_run: int | None | Unset = UNSET
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        from ..models.estimate import Estimate  # noqa: PLC0415
        from ..models.miss import Miss  # noqa: PLC0415

        display_name = self.display_name

        run_template_id = self.run_template_id

        schedule_expression = self.schedule_expression

        name = self.name

        id = self.id

        create_time = self.create_time.isoformat()

        update_time = self.update_time.isoformat()

        last_run_at: None | str
        if isinstance(self.last_run_at, datetime.datetime):
            last_run_at = self.last_run_at.isoformat()
        else:
            last_run_at = self.last_run_at

        last_run_id: None | str
        last_run_id = self.last_run_id

        next_run_at: None | str
        if isinstance(self.next_run_at, datetime.datetime):
            next_run_at = self.next_run_at.isoformat()
        else:
            next_run_at = self.next_run_at

        miss: dict[str, Any] | None
        if isinstance(self.miss, Miss):
            miss = self.miss.to_dict()
        else:
            miss = self.miss

        estimate: dict[str, Any] | None
        if isinstance(self.estimate, Estimate):
            estimate = self.estimate.to_dict()
        else:
            estimate = self.estimate

        problem: None | str
        problem = self.problem

        schedule_timezone = self.schedule_timezone

        enabled = self.enabled

        start_time: None | str | Unset
        if isinstance(self.start_time, Unset):
            start_time = UNSET
        elif isinstance(self.start_time, datetime.datetime):
            start_time = self.start_time.isoformat()
        else:
            start_time = self.start_time

        end_time: None | str | Unset
        if isinstance(self.end_time, Unset):
            end_time = UNSET
        elif isinstance(self.end_time, datetime.datetime):
            end_time = self.end_time.isoformat()
        else:
            end_time = self.end_time

        paths_per_run: int | None | Unset
        if isinstance(self.paths_per_run, Unset):
            paths_per_run = UNSET
        else:
            paths_per_run = self.paths_per_run

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "display_name": display_name,
                "run_template_id": run_template_id,
                "schedule_expression": schedule_expression,
                "name": name,
                "id": id,
                "create_time": create_time,
                "update_time": update_time,
                "last_run_at": last_run_at,
                "last_run_id": last_run_id,
                "next_run_at": next_run_at,
                "miss": miss,
                "estimate": estimate,
                "problem": problem,
            }
        )
        if schedule_timezone is not UNSET:
            field_dict["schedule_timezone"] = schedule_timezone
        if enabled is not UNSET:
            field_dict["enabled"] = enabled
        if start_time is not UNSET:
            field_dict["start_time"] = start_time
        if end_time is not UNSET:
            field_dict["end_time"] = end_time
        if paths_per_run is not UNSET:
            field_dict["paths_per_run"] = paths_per_run

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.estimate import Estimate  # noqa: PLC0415
        from ..models.miss import Miss  # noqa: PLC0415

        d = dict(src_dict)
        display_name = d.pop("display_name")

        run_template_id = d.pop("run_template_id")

        schedule_expression = d.pop("schedule_expression")

        name = d.pop("name")

        id = d.pop("id")

        create_time = datetime.datetime.fromisoformat(d.pop("create_time"))

        update_time = datetime.datetime.fromisoformat(d.pop("update_time"))

        def _parse_last_run_at(data: object) -> datetime.datetime | None:
            if data is None:
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                last_run_at_type_0 = datetime.datetime.fromisoformat(data)

                return last_run_at_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(datetime.datetime | None, data)

        last_run_at = _parse_last_run_at(d.pop("last_run_at"))

        def _parse_last_run_id(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        last_run_id = _parse_last_run_id(d.pop("last_run_id"))

        def _parse_next_run_at(data: object) -> datetime.datetime | None:
            if data is None:
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                next_run_at_type_0 = datetime.datetime.fromisoformat(data)

                return next_run_at_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(datetime.datetime | None, data)

        next_run_at = _parse_next_run_at(d.pop("next_run_at"))

        def _parse_miss(data: object) -> Miss | None:
            if data is None:
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                miss_type_0 = Miss.from_dict(data)

                return miss_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(Miss | None, data)

        miss = _parse_miss(d.pop("miss"))

        def _parse_estimate(data: object) -> Estimate | None:
            if data is None:
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                estimate_type_0 = Estimate.from_dict(data)

                return estimate_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(Estimate | None, data)

        estimate = _parse_estimate(d.pop("estimate"))

        def _parse_problem(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        problem = _parse_problem(d.pop("problem"))

        schedule_timezone = d.pop("schedule_timezone", UNSET)

        enabled = d.pop("enabled", UNSET)

        def _parse_start_time(data: object) -> datetime.datetime | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                start_time_type_0 = datetime.datetime.fromisoformat(data)

                return start_time_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(datetime.datetime | None | Unset, data)

        start_time = _parse_start_time(d.pop("start_time", UNSET))

        def _parse_end_time(data: object) -> datetime.datetime | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                end_time_type_0 = datetime.datetime.fromisoformat(data)

                return end_time_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(datetime.datetime | None | Unset, data)

        end_time = _parse_end_time(d.pop("end_time", UNSET))

        def _parse_paths_per_run(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        paths_per_run = _parse_paths_per_run(d.pop("paths_per_run", UNSET))

        scheduled_run_resource = cls(
            display_name=display_name,
            run_template_id=run_template_id,
            schedule_expression=schedule_expression,
            name=name,
            id=id,
            create_time=create_time,
            update_time=update_time,
            last_run_at=last_run_at,
            last_run_id=last_run_id,
            next_run_at=next_run_at,
            miss=miss,
            estimate=estimate,
            problem=problem,
            schedule_timezone=schedule_timezone,
            enabled=enabled,
            start_time=start_time,
            end_time=end_time,
            paths_per_run=paths_per_run,
        )

        scheduled_run_resource.additional_properties = d
        return scheduled_run_resource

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
