from __future__ import annotations

import datetime
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.simulation_resource_end_reason_type_0 import (
    SimulationResourceEndReasonType0,
    check_simulation_resource_end_reason_type_0,
)
from ..models.simulation_resource_hours_type_0 import (
    SimulationResourceHoursType0,
    check_simulation_resource_hours_type_0,
)
from ..models.simulation_resource_severity_type_0 import (
    SimulationResourceSeverityType0,
    check_simulation_resource_severity_type_0,
)
from ..models.simulation_resource_status import SimulationResourceStatus, check_simulation_resource_status
from ..models.simulation_resource_verdict_type_0 import (
    SimulationResourceVerdictType0,
    check_simulation_resource_verdict_type_0,
)
from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.simulation_resource_metric_values_type_0 import SimulationResourceMetricValuesType0


T = TypeVar("T", bound="SimulationResource")


@_attrs_define
class SimulationResource:
    """
    Attributes:
        name (str):
        simulation_id (str):
        run_id (str):
        status (SimulationResourceStatus):
        verdict (None | SimulationResourceVerdictType0):
        why (str):
        end_reason (None | SimulationResourceEndReasonType0):
        agent_id (str):
        persona_id (str):
        test_set_id (str):
        test_case_id (str):
        input_str (str):
        severity (None | SimulationResourceSeverityType0):
        iteration (int):
        mutation_id (None | str):
        mutation_name (None | str):
        hours (None | SimulationResourceHoursType0):
        passed_on_redial (bool):
        line_seconds (float):
        has_audio (bool):
        span_count (int):
        error_message (None | str):
        notes (str):
        is_public (bool):
        create_time (datetime.datetime):
        update_time (datetime.datetime):
        metric_values (None | SimulationResourceMetricValuesType0 | Unset):
    """

    name: str
    simulation_id: str
    run_id: str
    status: SimulationResourceStatus
    verdict: None | SimulationResourceVerdictType0
    why: str
    end_reason: None | SimulationResourceEndReasonType0
    agent_id: str
    persona_id: str
    test_set_id: str
    test_case_id: str
    input_str: str
    severity: None | SimulationResourceSeverityType0
    iteration: int
    mutation_id: None | str
    mutation_name: None | str
    hours: None | SimulationResourceHoursType0
    passed_on_redial: bool
    line_seconds: float
    has_audio: bool
    span_count: int
    error_message: None | str
    notes: str
    is_public: bool
    create_time: datetime.datetime
    update_time: datetime.datetime
    metric_values: None | SimulationResourceMetricValuesType0 | Unset = UNSET
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        from ..models.simulation_resource_metric_values_type_0 import SimulationResourceMetricValuesType0  # noqa: PLC0415

        name = self.name

        simulation_id = self.simulation_id

        run_id = self.run_id

        status: str = self.status

        verdict: None | str
        if isinstance(self.verdict, str):
            verdict = self.verdict
        else:
            verdict = self.verdict

        why = self.why

        end_reason: None | str
        if isinstance(self.end_reason, str):
            end_reason = self.end_reason
        else:
            end_reason = self.end_reason

        agent_id = self.agent_id

        persona_id = self.persona_id

        test_set_id = self.test_set_id

        test_case_id = self.test_case_id

        input_str = self.input_str

        severity: None | str
        if isinstance(self.severity, str):
            severity = self.severity
        else:
            severity = self.severity

        iteration = self.iteration

        mutation_id: None | str
        mutation_id = self.mutation_id

        mutation_name: None | str
        mutation_name = self.mutation_name

        hours: None | str
        if isinstance(self.hours, str):
            hours = self.hours
        else:
            hours = self.hours

        passed_on_redial = self.passed_on_redial

        line_seconds = self.line_seconds

        has_audio = self.has_audio

        span_count = self.span_count

        error_message: None | str
        error_message = self.error_message

        notes = self.notes

        is_public = self.is_public

        create_time = self.create_time.isoformat()

        update_time = self.update_time.isoformat()

        metric_values: dict[str, Any] | None | Unset
        if isinstance(self.metric_values, Unset):
            metric_values = UNSET
        elif isinstance(self.metric_values, SimulationResourceMetricValuesType0):
            metric_values = self.metric_values.to_dict()
        else:
            metric_values = self.metric_values

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "name": name,
                "simulation_id": simulation_id,
                "run_id": run_id,
                "status": status,
                "verdict": verdict,
                "why": why,
                "end_reason": end_reason,
                "agent_id": agent_id,
                "persona_id": persona_id,
                "test_set_id": test_set_id,
                "test_case_id": test_case_id,
                "input_str": input_str,
                "severity": severity,
                "iteration": iteration,
                "mutation_id": mutation_id,
                "mutation_name": mutation_name,
                "hours": hours,
                "passed_on_redial": passed_on_redial,
                "line_seconds": line_seconds,
                "has_audio": has_audio,
                "span_count": span_count,
                "error_message": error_message,
                "notes": notes,
                "is_public": is_public,
                "create_time": create_time,
                "update_time": update_time,
            }
        )
        if metric_values is not UNSET:
            field_dict["metric_values"] = metric_values

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.simulation_resource_metric_values_type_0 import SimulationResourceMetricValuesType0  # noqa: PLC0415

        d = dict(src_dict)
        name = d.pop("name")

        simulation_id = d.pop("simulation_id")

        run_id = d.pop("run_id")

        status = check_simulation_resource_status(d.pop("status"))

        def _parse_verdict(data: object) -> None | SimulationResourceVerdictType0:
            if data is None:
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                verdict_type_0 = check_simulation_resource_verdict_type_0(data)

                return verdict_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(None | SimulationResourceVerdictType0, data)

        verdict = _parse_verdict(d.pop("verdict"))

        why = d.pop("why")

        def _parse_end_reason(data: object) -> None | SimulationResourceEndReasonType0:
            if data is None:
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                end_reason_type_0 = check_simulation_resource_end_reason_type_0(data)

                return end_reason_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(None | SimulationResourceEndReasonType0, data)

        end_reason = _parse_end_reason(d.pop("end_reason"))

        agent_id = d.pop("agent_id")

        persona_id = d.pop("persona_id")

        test_set_id = d.pop("test_set_id")

        test_case_id = d.pop("test_case_id")

        input_str = d.pop("input_str")

        def _parse_severity(data: object) -> None | SimulationResourceSeverityType0:
            if data is None:
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                severity_type_0 = check_simulation_resource_severity_type_0(data)

                return severity_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(None | SimulationResourceSeverityType0, data)

        severity = _parse_severity(d.pop("severity"))

        iteration = d.pop("iteration")

        def _parse_mutation_id(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        mutation_id = _parse_mutation_id(d.pop("mutation_id"))

        def _parse_mutation_name(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        mutation_name = _parse_mutation_name(d.pop("mutation_name"))

        def _parse_hours(data: object) -> None | SimulationResourceHoursType0:
            if data is None:
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                hours_type_0 = check_simulation_resource_hours_type_0(data)

                return hours_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(None | SimulationResourceHoursType0, data)

        hours = _parse_hours(d.pop("hours"))

        passed_on_redial = d.pop("passed_on_redial")

        line_seconds = d.pop("line_seconds")

        has_audio = d.pop("has_audio")

        span_count = d.pop("span_count")

        def _parse_error_message(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        error_message = _parse_error_message(d.pop("error_message"))

        notes = d.pop("notes")

        is_public = d.pop("is_public")

        create_time = datetime.datetime.fromisoformat(d.pop("create_time"))

        update_time = datetime.datetime.fromisoformat(d.pop("update_time"))

        def _parse_metric_values(data: object) -> None | SimulationResourceMetricValuesType0 | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                metric_values_type_0 = SimulationResourceMetricValuesType0.from_dict(data)

                return metric_values_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(None | SimulationResourceMetricValuesType0 | Unset, data)

        metric_values = _parse_metric_values(d.pop("metric_values", UNSET))

        simulation_resource = cls(
            name=name,
            simulation_id=simulation_id,
            run_id=run_id,
            status=status,
            verdict=verdict,
            why=why,
            end_reason=end_reason,
            agent_id=agent_id,
            persona_id=persona_id,
            test_set_id=test_set_id,
            test_case_id=test_case_id,
            input_str=input_str,
            severity=severity,
            iteration=iteration,
            mutation_id=mutation_id,
            mutation_name=mutation_name,
            hours=hours,
            passed_on_redial=passed_on_redial,
            line_seconds=line_seconds,
            has_audio=has_audio,
            span_count=span_count,
            error_message=error_message,
            notes=notes,
            is_public=is_public,
            create_time=create_time,
            update_time=update_time,
            metric_values=metric_values,
        )

        simulation_resource.additional_properties = d
        return simulation_resource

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
