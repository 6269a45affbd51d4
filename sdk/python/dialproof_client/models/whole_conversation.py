from __future__ import annotations

import datetime
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.whole_conversation_status import WholeConversationStatus, check_whole_conversation_status
from ..models.whole_conversation_verdict_type_0 import (
    WholeConversationVerdictType0,
    check_whole_conversation_verdict_type_0,
)
from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.conversation_value import ConversationValue
    from ..models.metric_progress import MetricProgress
    from ..models.transcript_message import TranscriptMessage
    from ..models.whole_conversation_metadata import WholeConversationMetadata


T = TypeVar("T", bound="WholeConversation")


@_attrs_define
class WholeConversation:
    """
    Attributes:
        name (str):
        conversation_id (str):
        run_id (str):
        status (WholeConversationStatus):
        verdict (None | WholeConversationVerdictType0):
        why (str):
        error (None | str):
        agent_id (None | str):
        external_conversation_id (None | str):
        occurred_at (datetime.datetime | None):
        metadata (WholeConversationMetadata):
        tags (list[str]):
        metric_ids (list[str]):
        progress (MetricProgress):
        has_audio (bool):
        span_count (int):
        create_time (datetime.datetime):
        update_time (datetime.datetime):
        transcript (list[TranscriptMessage]):
        notes (list[str]):
        metric_values (list[ConversationValue] | None | Unset):
    """

    name: str
    conversation_id: str
    run_id: str
    status: WholeConversationStatus
    verdict: None | WholeConversationVerdictType0
    why: str
    error: None | str
    agent_id: None | str
    external_conversation_id: None | str
    occurred_at: datetime.datetime | None
    metadata: WholeConversationMetadata
    tags: list[str]
    metric_ids: list[str]
    progress: MetricProgress
    has_audio: bool
    span_count: int
    create_time: datetime.datetime
    update_time: datetime.datetime
    transcript: list[TranscriptMessage]
    notes: list[str]
    metric_values: list[ConversationValue] | None | Unset = UNSET
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        name = self.name

        conversation_id = self.conversation_id

        run_id = self.run_id

        status: str = self.status

        verdict: None | str
        if isinstance(self.verdict, str):
            verdict = self.verdict
        else:
            verdict = self.verdict

        why = self.why

        error: None | str
        error = self.error

        agent_id: None | str
        agent_id = self.agent_id

        external_conversation_id: None | str
        external_conversation_id = self.external_conversation_id

        occurred_at: None | str
        if isinstance(self.occurred_at, datetime.datetime):
            occurred_at = self.occurred_at.isoformat()
        else:
            occurred_at = self.occurred_at

        metadata = self.metadata.to_dict()

        tags = self.tags

        metric_ids = self.metric_ids

        progress = self.progress.to_dict()

        has_audio = self.has_audio

        span_count = self.span_count

        create_time = self.create_time.isoformat()

        update_time = self.update_time.isoformat()

        transcript = []
        for transcript_item_data in self.transcript:
            transcript_item = transcript_item_data.to_dict()
            transcript.append(transcript_item)

        notes = self.notes

        metric_values: list[dict[str, Any]] | None | Unset
        if isinstance(self.metric_values, Unset):
            metric_values = UNSET
        elif isinstance(self.metric_values, list):
            metric_values = []
            for metric_values_type_0_item_data in self.metric_values:
                metric_values_type_0_item = metric_values_type_0_item_data.to_dict()
                metric_values.append(metric_values_type_0_item)

        else:
            metric_values = self.metric_values

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "name": name,
                "conversation_id": conversation_id,
                "run_id": run_id,
                "status": status,
                "verdict": verdict,
                "why": why,
                "error": error,
                "agent_id": agent_id,
                "external_conversation_id": external_conversation_id,
                "occurred_at": occurred_at,
                "metadata": metadata,
                "tags": tags,
                "metric_ids": metric_ids,
                "progress": progress,
                "has_audio": has_audio,
                "span_count": span_count,
                "create_time": create_time,
                "update_time": update_time,
                "transcript": transcript,
                "notes": notes,
            }
        )
        if metric_values is not UNSET:
            field_dict["metric_values"] = metric_values

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.conversation_value import ConversationValue  # noqa: PLC0415
        from ..models.metric_progress import MetricProgress  # noqa: PLC0415
        from ..models.transcript_message import TranscriptMessage  # noqa: PLC0415
        from ..models.whole_conversation_metadata import WholeConversationMetadata  # noqa: PLC0415

        d = dict(src_dict)
        name = d.pop("name")

        conversation_id = d.pop("conversation_id")

        run_id = d.pop("run_id")

        status = check_whole_conversation_status(d.pop("status"))

        def _parse_verdict(data: object) -> None | WholeConversationVerdictType0:
            if data is None:
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                verdict_type_0 = check_whole_conversation_verdict_type_0(data)

                return verdict_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(None | WholeConversationVerdictType0, data)

        verdict = _parse_verdict(d.pop("verdict"))

        why = d.pop("why")

        def _parse_error(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        error = _parse_error(d.pop("error"))

        def _parse_agent_id(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        agent_id = _parse_agent_id(d.pop("agent_id"))

        def _parse_external_conversation_id(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        external_conversation_id = _parse_external_conversation_id(d.pop("external_conversation_id"))

        def _parse_occurred_at(data: object) -> datetime.datetime | None:
            if data is None:
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                occurred_at_type_0 = datetime.datetime.fromisoformat(data)

                return occurred_at_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(datetime.datetime | None, data)

        occurred_at = _parse_occurred_at(d.pop("occurred_at"))

        metadata = WholeConversationMetadata.from_dict(d.pop("metadata"))

        tags = cast(list[str], d.pop("tags"))

        metric_ids = cast(list[str], d.pop("metric_ids"))

        progress = MetricProgress.from_dict(d.pop("progress"))

        has_audio = d.pop("has_audio")

        span_count = d.pop("span_count")

        create_time = datetime.datetime.fromisoformat(d.pop("create_time"))

        update_time = datetime.datetime.fromisoformat(d.pop("update_time"))

        transcript = []
        _transcript = d.pop("transcript")
        for transcript_item_data in _transcript:
            transcript_item = TranscriptMessage.from_dict(transcript_item_data)

            transcript.append(transcript_item)

        notes = cast(list[str], d.pop("notes"))

        def _parse_metric_values(data: object) -> list[ConversationValue] | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, list):
                    raise TypeError()
                metric_values_type_0 = []
                _metric_values_type_0 = data
                for metric_values_type_0_item_data in _metric_values_type_0:
                    metric_values_type_0_item = ConversationValue.from_dict(metric_values_type_0_item_data)

                    metric_values_type_0.append(metric_values_type_0_item)

                return metric_values_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(list[ConversationValue] | None | Unset, data)

        metric_values = _parse_metric_values(d.pop("metric_values", UNSET))

        whole_conversation = cls(
            name=name,
            conversation_id=conversation_id,
            run_id=run_id,
            status=status,
            verdict=verdict,
            why=why,
            error=error,
            agent_id=agent_id,
            external_conversation_id=external_conversation_id,
            occurred_at=occurred_at,
            metadata=metadata,
            tags=tags,
            metric_ids=metric_ids,
            progress=progress,
            has_audio=has_audio,
            span_count=span_count,
            create_time=create_time,
            update_time=update_time,
            transcript=transcript,
            notes=notes,
            metric_values=metric_values,
        )

        whole_conversation.additional_properties = d
        return whole_conversation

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
