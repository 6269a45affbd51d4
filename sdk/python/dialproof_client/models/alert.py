from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.alert_kind_type_0 import AlertKindType0, check_alert_kind_type_0
from ..models.alert_kind_type_1 import AlertKindType1, check_alert_kind_type_1
from ..models.alert_kind_type_2 import AlertKindType2, check_alert_kind_type_2
from ..models.alert_state import AlertState, check_alert_state

T = TypeVar("T", bound="Alert")


@_attrs_define
class Alert:
    """
    Attributes:
        id (str):
        kind (AlertKindType0 | AlertKindType1 | AlertKindType2):
        agent_id (str):
        subject (str):
        title (str):
        summary (str):
        detail (str):
        run_id (None | str):
        simulation_id (None | str):
        state (AlertState):
        open_time (str):
        seen_time (str):
        close_time (None | str):
        close_reason (None | str):
        snoozed_until (None | str):
    """

    id: str
    kind: AlertKindType0 | AlertKindType1 | AlertKindType2
    agent_id: str
    subject: str
    title: str
    summary: str
    detail: str
    run_id: None | str
    simulation_id: None | str
    state: AlertState
    open_time: str
    seen_time: str
    close_time: None | str
    close_reason: None | str
    snoozed_until: None | str
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        id = self.id

        kind: str
        if isinstance(self.kind, str):
            kind = self.kind
        elif isinstance(self.kind, str):
            kind = self.kind
        else:
            kind = self.kind

        agent_id = self.agent_id

        subject = self.subject

        title = self.title

        summary = self.summary

        detail = self.detail

        run_id: None | str
        run_id = self.run_id

        simulation_id: None | str
        simulation_id = self.simulation_id

        state: str = self.state

        open_time = self.open_time

        seen_time = self.seen_time

        close_time: None | str
        close_time = self.close_time

        close_reason: None | str
        close_reason = self.close_reason

        snoozed_until: None | str
        snoozed_until = self.snoozed_until

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "id": id,
                "kind": kind,
                "agent_id": agent_id,
                "subject": subject,
                "title": title,
                "summary": summary,
                "detail": detail,
                "run_id": run_id,
                "simulation_id": simulation_id,
                "state": state,
                "open_time": open_time,
                "seen_time": seen_time,
                "close_time": close_time,
                "close_reason": close_reason,
                "snoozed_until": snoozed_until,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        id = d.pop("id")

        def _parse_kind(data: object) -> AlertKindType0 | AlertKindType1 | AlertKindType2:
            try:
                if not isinstance(data, str):
                    raise TypeError()
                kind_type_0 = check_alert_kind_type_0(data)

                return kind_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            try:
                if not isinstance(data, str):
                    raise TypeError()
                kind_type_1 = check_alert_kind_type_1(data)

                return kind_type_1
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            if not isinstance(data, str):
                raise TypeError()
            kind_type_2 = check_alert_kind_type_2(data)

            return kind_type_2

        kind = _parse_kind(d.pop("kind"))

        agent_id = d.pop("agent_id")

        subject = d.pop("subject")

        title = d.pop("title")

        summary = d.pop("summary")

        detail = d.pop("detail")

        def _parse_run_id(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        run_id = _parse_run_id(d.pop("run_id"))

        def _parse_simulation_id(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        simulation_id = _parse_simulation_id(d.pop("simulation_id"))

        state = check_alert_state(d.pop("state"))

        open_time = d.pop("open_time")

        seen_time = d.pop("seen_time")

        def _parse_close_time(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        close_time = _parse_close_time(d.pop("close_time"))

        def _parse_close_reason(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        close_reason = _parse_close_reason(d.pop("close_reason"))

        def _parse_snoozed_until(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        snoozed_until = _parse_snoozed_until(d.pop("snoozed_until"))

        alert = cls(
            id=id,
            kind=kind,
            agent_id=agent_id,
            subject=subject,
            title=title,
            summary=summary,
            detail=detail,
            run_id=run_id,
            simulation_id=simulation_id,
            state=state,
            open_time=open_time,
            seen_time=seen_time,
            close_time=close_time,
            close_reason=close_reason,
            snoozed_until=snoozed_until,
        )

        alert.additional_properties = d
        return alert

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
