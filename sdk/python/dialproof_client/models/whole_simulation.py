from __future__ import annotations

import datetime
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.whole_simulation_end_reason_type_0 import (
    WholeSimulationEndReasonType0,
    check_whole_simulation_end_reason_type_0,
)
from ..models.whole_simulation_hours_type_0 import WholeSimulationHoursType0, check_whole_simulation_hours_type_0
from ..models.whole_simulation_severity_type_0 import (
    WholeSimulationSeverityType0,
    check_whole_simulation_severity_type_0,
)
from ..models.whole_simulation_status import WholeSimulationStatus, check_whole_simulation_status
from ..models.whole_simulation_verdict_type_0 import WholeSimulationVerdictType0, check_whole_simulation_verdict_type_0
from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.transcript_message import TranscriptMessage
    from ..models.whole_simulation_metric_values_type_0 import WholeSimulationMetricValuesType0


T = TypeVar("T", bound="WholeSimulation")


@_attrs_define
class WholeSimulation:
    """
    Attributes:
        name (str):
        simulation_id (str):
        run_id (str):
        status (WholeSimulationStatus):
        verdict (None | WholeSimulationVerdictType0):
        why (str):
        end_reason (None | WholeSimulationEndReasonType0):
        agent_id (str):
        persona_id (str):
        test_set_id (str):
        test_case_id (str):
        input_str (str):
        severity (None | WholeSimulationSeverityType0):
        iteration (int):
        mutation_id (None | str):
        mutation_name (None | str):
        hours (None | WholeSimulationHoursType0):
        passed_on_redial (bool):
        line_seconds (float):
        has_audio (bool):
        span_count (int):
        error_message (None | str):
        notes (str):
        is_public (bool):
        create_time (datetime.datetime):
        update_time (datetime.datetime):
        transcript (list[TranscriptMessage]):
        metric_values (None | Unset | WholeSimulationMetricValuesType0):
    """

    name: str
    simulation_id: str
    run_id: str
    status: WholeSimulationStatus
    verdict: None | WholeSimulationVerdictType0
    why: str
    end_reason: None | WholeSimulationEndReasonType0
    agent_id: str
    persona_id: str
    test_set_id: str
    test_case_id: str
    input_str: str
    severity: None | WholeSimulationSeverityType0
    iteration: int
    mutation_id: None | str
    mutation_name: None | str
    hours: None | WholeSimulationHoursType0
    passed_on_redial: bool
    line_seconds: float
    has_audio: bool
    span_count: int
    error_message: None | str
    notes: str
    is_public: bool
    create_time: datetime.datetime
    update_time: datetime.datetime
    transcript: list[TranscriptMessage]
    metric_values: None | Unset | WholeSimulationMetricValuesType0 = UNSET
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        from ..models.whole_simulation_metric_values_type_0 import WholeSimulationMetricValuesType0  # noqa: PLC0415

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

        transcript = []
        for transcript_item_data in self.transcript:
            transcript_item = transcript_item_data.to_dict()
            transcript.append(transcript_item)

        metric_values: dict[str, Any] | None | Unset
        if isinstance(self.metric_values, Unset):
            metric_values = UNSET
        elif isinstance(self.metric_values, WholeSimulationMetricValuesType0):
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
                "transcript": transcript,
            }
        )
        if metric_values is not UNSET:
            field_dict["metric_values"] = metric_values

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.transcript_message import TranscriptMessage  # noqa: PLC0415
        from ..models.whole_simulation_metric_values_type_0 import WholeSimulationMetricValuesType0  # noqa: PLC0415

        d = dict(src_dict)
        name = d.pop("name")

        simulation_id = d.pop("simulation_id")

        run_id = d.pop("run_id")

        status = check_whole_simulation_status(d.pop("status"))

        def _parse_verdict(data: object) -> None | WholeSimulationVerdictType0:
            if data is None:
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                verdict_type_0 = check_whole_simulation_verdict_type_0(data)

                return verdict_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(None | WholeSimulationVerdictType0, data)

        verdict = _parse_verdict(d.pop("verdict"))

        why = d.pop("why")

        def _parse_end_reason(data: object) -> None | WholeSimulationEndReasonType0:
            if data is None:
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                end_reason_type_0 = check_whole_simulation_end_reason_type_0(data)

                return end_reason_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(None | WholeSimulationEndReasonType0, data)

        end_reason = _parse_end_reason(d.pop("end_reason"))

        agent_id = d.pop("agent_id")

        persona_id = d.pop("persona_id")

        test_set_id = d.pop("test_set_id")

        test_case_id = d.pop("test_case_id")

        input_str = d.pop("input_str")

        def _parse_severity(data: object) -> None | WholeSimulationSeverityType0:
            if data is None:
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                severity_type_0 = check_whole_simulation_severity_type_0(data)

                return severity_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(None | WholeSimulationSeverityType0, data)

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

        def _parse_hours(data: object) -> None | WholeSimulationHoursType0:
            if data is None:
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                hours_type_0 = check_whole_simulation_hours_type_0(data)

                return hours_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(None | WholeSimulationHoursType0, data)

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

        transcript = []
        _transcript = d.pop("transcript")
        for transcript_item_data in _transcript:
            transcript_item = TranscriptMessage.from_dict(transcript_item_data)

            transcript.append(transcript_item)

        def _parse_metric_values(data: object) -> None | Unset | WholeSimulationMetricValuesType0:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                metric_values_type_0 = WholeSimulationMetricValuesType0.from_dict(data)

                return metric_values_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(None | Unset | WholeSimulationMetricValuesType0, data)

        metric_values = _parse_metric_values(d.pop("metric_values", UNSET))

        whole_simulation = cls(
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
            transcript=transcript,
            metric_values=metric_values,
        )

        whole_simulation.additional_properties = d
        return whole_simulation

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
