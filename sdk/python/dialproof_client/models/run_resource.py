from __future__ import annotations

import datetime
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.run_resource_status_type_0 import RunResourceStatusType0, check_run_resource_status_type_0
from ..models.run_resource_verdict_type_0 import RunResourceVerdictType0, check_run_resource_verdict_type_0
from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.options import Options
    from ..models.progress import Progress
    from ..models.results import Results
    from ..models.run_resource_metadata import RunResourceMetadata
    from ..models.run_resource_metric_averages_type_0 import RunResourceMetricAveragesType0
    from ..models.run_resource_verdicts import RunResourceVerdicts


T = TypeVar("T", bound="RunResource")


@_attrs_define
class RunResource:
    """
    Attributes:
        name (str):
        run_id (str):
        display_name (None | str):
        status (Literal['PENDING'] | RunResourceStatusType0):
        verdict (None | RunResourceVerdictType0):
        verdicts (RunResourceVerdicts):
        source (str):
        agent_id (str):
        persona_id (str):
        test_set_id (str):
        run_template_id (None | str):
        scheduled_run_id (None | str):
        flow_version (str):
        prompt_version (None | str):
        options (Options):
        tags (list[str]):
        metadata (RunResourceMetadata):
        progress (Progress):
        error (None | str):
        create_time (datetime.datetime):
        update_time (datetime.datetime):
        results (None | Results | Unset):
        metric_averages (None | RunResourceMetricAveragesType0 | Unset):
    """

    name: str
    run_id: str
    display_name: None | str
    status: Literal["PENDING"] | RunResourceStatusType0
    verdict: None | RunResourceVerdictType0
    verdicts: RunResourceVerdicts
    source: str
    agent_id: str
    persona_id: str
    test_set_id: str
    run_template_id: None | str
    scheduled_run_id: None | str
    flow_version: str
    prompt_version: None | str
    options: Options
    tags: list[str]
    metadata: RunResourceMetadata
    progress: Progress
    error: None | str
    create_time: datetime.datetime
    update_time: datetime.datetime
    results: None | Results | Unset = UNSET
    metric_averages: None | RunResourceMetricAveragesType0 | Unset = UNSET
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        from ..models.results import Results  # noqa: PLC0415
        from ..models.run_resource_metric_averages_type_0 import RunResourceMetricAveragesType0  # noqa: PLC0415

        name = self.name

        run_id = self.run_id

        display_name: None | str
        display_name = self.display_name

        status: Literal["PENDING"] | str
        if isinstance(self.status, str):
            status = self.status
        else:
            status = self.status

        verdict: None | str
        if isinstance(self.verdict, str):
            verdict = self.verdict
        else:
            verdict = self.verdict

        verdicts = self.verdicts.to_dict()

        source = self.source

        agent_id = self.agent_id

        persona_id = self.persona_id

        test_set_id = self.test_set_id

        run_template_id: None | str
        run_template_id = self.run_template_id

        scheduled_run_id: None | str
        scheduled_run_id = self.scheduled_run_id

        flow_version = self.flow_version

        prompt_version: None | str
        prompt_version = self.prompt_version

        options = self.options.to_dict()

        tags = self.tags

        metadata = self.metadata.to_dict()

        progress = self.progress.to_dict()

        error: None | str
        error = self.error

        create_time = self.create_time.isoformat()

        update_time = self.update_time.isoformat()

        results: dict[str, Any] | None | Unset
        if isinstance(self.results, Unset):
            results = UNSET
        elif isinstance(self.results, Results):
            results = self.results.to_dict()
        else:
            results = self.results

        metric_averages: dict[str, Any] | None | Unset
        if isinstance(self.metric_averages, Unset):
            metric_averages = UNSET
        elif isinstance(self.metric_averages, RunResourceMetricAveragesType0):
            metric_averages = self.metric_averages.to_dict()
        else:
            metric_averages = self.metric_averages

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "name": name,
                "run_id": run_id,
                "display_name": display_name,
                "status": status,
                "verdict": verdict,
                "verdicts": verdicts,
                "source": source,
                "agent_id": agent_id,
                "persona_id": persona_id,
                "test_set_id": test_set_id,
                "run_template_id": run_template_id,
                "scheduled_run_id": scheduled_run_id,
                "flow_version": flow_version,
                "prompt_version": prompt_version,
                "options": options,
                "tags": tags,
                "metadata": metadata,
                "progress": progress,
                "error": error,
                "create_time": create_time,
                "update_time": update_time,
            }
        )
        if results is not UNSET:
            field_dict["results"] = results
        if metric_averages is not UNSET:
            field_dict["metric_averages"] = metric_averages

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.options import Options  # noqa: PLC0415
        from ..models.progress import Progress  # noqa: PLC0415
        from ..models.results import Results  # noqa: PLC0415
        from ..models.run_resource_metadata import RunResourceMetadata  # noqa: PLC0415
        from ..models.run_resource_metric_averages_type_0 import RunResourceMetricAveragesType0  # noqa: PLC0415
        from ..models.run_resource_verdicts import RunResourceVerdicts  # noqa: PLC0415

        d = dict(src_dict)
        name = d.pop("name")

        run_id = d.pop("run_id")

        def _parse_display_name(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        display_name = _parse_display_name(d.pop("display_name"))

        def _parse_status(data: object) -> Literal["PENDING"] | RunResourceStatusType0:
            try:
                if not isinstance(data, str):
                    raise TypeError()
                status_type_0 = check_run_resource_status_type_0(data)

                return status_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            status_type_1 = cast(Literal["PENDING"], data)
            if status_type_1 != "PENDING":
                raise ValueError(f"status_type_1 must match const 'PENDING', got '{status_type_1}'")
            return status_type_1

        status = _parse_status(d.pop("status"))

        def _parse_verdict(data: object) -> None | RunResourceVerdictType0:
            if data is None:
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                verdict_type_0 = check_run_resource_verdict_type_0(data)

                return verdict_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(None | RunResourceVerdictType0, data)

        verdict = _parse_verdict(d.pop("verdict"))

        verdicts = RunResourceVerdicts.from_dict(d.pop("verdicts"))

        source = d.pop("source")

        agent_id = d.pop("agent_id")

        persona_id = d.pop("persona_id")

        test_set_id = d.pop("test_set_id")

        def _parse_run_template_id(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        run_template_id = _parse_run_template_id(d.pop("run_template_id"))

        def _parse_scheduled_run_id(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        scheduled_run_id = _parse_scheduled_run_id(d.pop("scheduled_run_id"))

        flow_version = d.pop("flow_version")

        def _parse_prompt_version(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        prompt_version = _parse_prompt_version(d.pop("prompt_version"))

        options = Options.from_dict(d.pop("options"))

        tags = cast(list[str], d.pop("tags"))

        metadata = RunResourceMetadata.from_dict(d.pop("metadata"))

        progress = Progress.from_dict(d.pop("progress"))

        def _parse_error(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        error = _parse_error(d.pop("error"))

        create_time = datetime.datetime.fromisoformat(d.pop("create_time"))

        update_time = datetime.datetime.fromisoformat(d.pop("update_time"))

        def _parse_results(data: object) -> None | Results | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                results_type_0 = Results.from_dict(data)

                return results_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(None | Results | Unset, data)

        results = _parse_results(d.pop("results", UNSET))

        def _parse_metric_averages(data: object) -> None | RunResourceMetricAveragesType0 | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                metric_averages_type_0 = RunResourceMetricAveragesType0.from_dict(data)

                return metric_averages_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(None | RunResourceMetricAveragesType0 | Unset, data)

        metric_averages = _parse_metric_averages(d.pop("metric_averages", UNSET))

        run_resource = cls(
            name=name,
            run_id=run_id,
            display_name=display_name,
            status=status,
            verdict=verdict,
            verdicts=verdicts,
            source=source,
            agent_id=agent_id,
            persona_id=persona_id,
            test_set_id=test_set_id,
            run_template_id=run_template_id,
            scheduled_run_id=scheduled_run_id,
            flow_version=flow_version,
            prompt_version=prompt_version,
            options=options,
            tags=tags,
            metadata=metadata,
            progress=progress,
            error=error,
            create_time=create_time,
            update_time=update_time,
            results=results,
            metric_averages=metric_averages,
        )

        run_resource.additional_properties = d
        return run_resource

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
