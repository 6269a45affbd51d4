from __future__ import annotations

import datetime
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.assertion import Assertion
    from ..models.message import Message
    from ..models.submission_metadata import SubmissionMetadata


T = TypeVar("T", bound="Submission")


@_attrs_define
class Submission:
    """
    Attributes:
        transcript (list[Message] | Unset):
        upload_id (None | str | Unset):
        audio_url (None | str | Unset):
        metrics (list[str] | Unset):
        assertions (list[Assertion] | Unset):
        agent_id (None | str | Unset):
        external_conversation_id (None | str | Unset):
        occurred_at (datetime.datetime | None | Unset):
        metadata (SubmissionMetadata | Unset):
        tags (list[str] | Unset):
    """

    transcript: list[Message] | Unset = UNSET
    upload_id: None | str | Unset = UNSET
    audio_url: None | str | Unset = UNSET
    metrics: list[str] | Unset = UNSET
    assertions: list[Assertion] | Unset = UNSET
    agent_id: None | str | Unset = UNSET
    external_conversation_id: None | str | Unset = UNSET
    occurred_at: datetime.datetime | None | Unset = UNSET
    metadata: SubmissionMetadata | Unset = UNSET
    tags: list[str] | Unset = UNSET
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        transcript: list[dict[str, Any]] | Unset = UNSET
        if not isinstance(self.transcript, Unset):
            transcript = []
            for transcript_item_data in self.transcript:
                transcript_item = transcript_item_data.to_dict()
                transcript.append(transcript_item)

        upload_id: None | str | Unset
        if isinstance(self.upload_id, Unset):
            upload_id = UNSET
        else:
            upload_id = self.upload_id

        audio_url: None | str | Unset
        if isinstance(self.audio_url, Unset):
            audio_url = UNSET
        else:
            audio_url = self.audio_url

        metrics: list[str] | Unset = UNSET
        if not isinstance(self.metrics, Unset):
            metrics = self.metrics

        assertions: list[dict[str, Any]] | Unset = UNSET
        if not isinstance(self.assertions, Unset):
            assertions = []
            for assertions_item_data in self.assertions:
                assertions_item = assertions_item_data.to_dict()
                assertions.append(assertions_item)

        agent_id: None | str | Unset
        if isinstance(self.agent_id, Unset):
            agent_id = UNSET
        else:
            agent_id = self.agent_id

        external_conversation_id: None | str | Unset
        if isinstance(self.external_conversation_id, Unset):
            external_conversation_id = UNSET
        else:
            external_conversation_id = self.external_conversation_id

        occurred_at: None | str | Unset
        if isinstance(self.occurred_at, Unset):
            occurred_at = UNSET
        elif isinstance(self.occurred_at, datetime.datetime):
            occurred_at = self.occurred_at.isoformat()
        else:
            occurred_at = self.occurred_at

        metadata: dict[str, Any] | Unset = UNSET
        if not isinstance(self.metadata, Unset):
            metadata = self.metadata.to_dict()

        tags: list[str] | Unset = UNSET
        if not isinstance(self.tags, Unset):
            tags = self.tags

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update({})
        if transcript is not UNSET:
            field_dict["transcript"] = transcript
        if upload_id is not UNSET:
            field_dict["upload_id"] = upload_id
        if audio_url is not UNSET:
            field_dict["audio_url"] = audio_url
        if metrics is not UNSET:
            field_dict["metrics"] = metrics
        if assertions is not UNSET:
            field_dict["assertions"] = assertions
        if agent_id is not UNSET:
            field_dict["agent_id"] = agent_id
        if external_conversation_id is not UNSET:
            field_dict["external_conversation_id"] = external_conversation_id
        if occurred_at is not UNSET:
            field_dict["occurred_at"] = occurred_at
        if metadata is not UNSET:
            field_dict["metadata"] = metadata
        if tags is not UNSET:
            field_dict["tags"] = tags

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.assertion import Assertion  # noqa: PLC0415
        from ..models.message import Message  # noqa: PLC0415
        from ..models.submission_metadata import SubmissionMetadata  # noqa: PLC0415

        d = dict(src_dict)
        _transcript = d.pop("transcript", UNSET)
        transcript: list[Message] | Unset = UNSET
        if _transcript is not UNSET:
            transcript = []
            for transcript_item_data in _transcript:
                transcript_item = Message.from_dict(transcript_item_data)

                transcript.append(transcript_item)

        def _parse_upload_id(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        upload_id = _parse_upload_id(d.pop("upload_id", UNSET))

        def _parse_audio_url(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        audio_url = _parse_audio_url(d.pop("audio_url", UNSET))

        metrics = cast(list[str], d.pop("metrics", UNSET))

        _assertions = d.pop("assertions", UNSET)
        assertions: list[Assertion] | Unset = UNSET
        if _assertions is not UNSET:
            assertions = []
            for assertions_item_data in _assertions:
                assertions_item = Assertion.from_dict(assertions_item_data)

                assertions.append(assertions_item)

        def _parse_agent_id(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        agent_id = _parse_agent_id(d.pop("agent_id", UNSET))

        def _parse_external_conversation_id(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        external_conversation_id = _parse_external_conversation_id(d.pop("external_conversation_id", UNSET))

        def _parse_occurred_at(data: object) -> datetime.datetime | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                occurred_at_type_0 = datetime.datetime.fromisoformat(data)

                return occurred_at_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(datetime.datetime | None | Unset, data)

        occurred_at = _parse_occurred_at(d.pop("occurred_at", UNSET))

        _metadata = d.pop("metadata", UNSET)
        metadata: SubmissionMetadata | Unset
        if isinstance(_metadata, Unset):
            metadata = UNSET
        else:
            metadata = SubmissionMetadata.from_dict(_metadata)

        tags = cast(list[str], d.pop("tags", UNSET))

        submission = cls(
            transcript=transcript,
            upload_id=upload_id,
            audio_url=audio_url,
            metrics=metrics,
            assertions=assertions,
            agent_id=agent_id,
            external_conversation_id=external_conversation_id,
            occurred_at=occurred_at,
            metadata=metadata,
            tags=tags,
        )

        submission.additional_properties = d
        return submission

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
