from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.agent_model_type import AgentModelType, check_agent_model_type
from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.agent_attributes import AgentAttributes
    from ..models.agent_metadata import AgentMetadata
    from ..models.agent_workflows import AgentWorkflows


T = TypeVar("T", bound="Agent")


@_attrs_define
class Agent:
    """
    Attributes:
        display_name (str):
        customer_agent_id (None | str | Unset):
        model_type (AgentModelType | Unset):  Default: 'MODEL_TYPE_VOICE'.
        phone_number (None | str | Unset):
        endpoint (None | str | Unset):
        prompt (None | str | Unset):
        language (None | str | Unset):
        attributes (AgentAttributes | Unset):
        metadata (AgentMetadata | Unset):
        workflows (AgentWorkflows | Unset):
        metric_ids (list[str] | Unset):
        test_set_ids (list[str] | Unset):
        knowledge_base_ids (list[str] | Unset):
        tags (list[str] | Unset):
    """

    display_name: str
    customer_agent_id: None | str | Unset = UNSET
    model_type: AgentModelType | Unset = "MODEL_TYPE_VOICE"
    phone_number: None | str | Unset = UNSET
    endpoint: None | str | Unset = UNSET
    prompt: None | str | Unset = UNSET
    language: None | str | Unset = UNSET
    attributes: AgentAttributes | Unset = UNSET
    metadata: AgentMetadata | Unset = UNSET
    workflows: AgentWorkflows | Unset = UNSET
    metric_ids: list[str] | Unset = UNSET
    test_set_ids: list[str] | Unset = UNSET
    knowledge_base_ids: list[str] | Unset = UNSET
    tags: list[str] | Unset = UNSET
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        display_name = self.display_name

        customer_agent_id: None | str | Unset
        if isinstance(self.customer_agent_id, Unset):
            customer_agent_id = UNSET
        else:
            customer_agent_id = self.customer_agent_id

        model_type: str | Unset = UNSET
        if not isinstance(self.model_type, Unset):
            model_type = self.model_type

        phone_number: None | str | Unset
        if isinstance(self.phone_number, Unset):
            phone_number = UNSET
        else:
            phone_number = self.phone_number

        endpoint: None | str | Unset
        if isinstance(self.endpoint, Unset):
            endpoint = UNSET
        else:
            endpoint = self.endpoint

        prompt: None | str | Unset
        if isinstance(self.prompt, Unset):
            prompt = UNSET
        else:
            prompt = self.prompt

        language: None | str | Unset
        if isinstance(self.language, Unset):
            language = UNSET
        else:
            language = self.language

        attributes: dict[str, Any] | Unset = UNSET
        if not isinstance(self.attributes, Unset):
            attributes = self.attributes.to_dict()

        metadata: dict[str, Any] | Unset = UNSET
        if not isinstance(self.metadata, Unset):
            metadata = self.metadata.to_dict()

        workflows: dict[str, Any] | Unset = UNSET
        if not isinstance(self.workflows, Unset):
            workflows = self.workflows.to_dict()

        metric_ids: list[str] | Unset = UNSET
        if not isinstance(self.metric_ids, Unset):
            metric_ids = self.metric_ids

        test_set_ids: list[str] | Unset = UNSET
        if not isinstance(self.test_set_ids, Unset):
            test_set_ids = self.test_set_ids

        knowledge_base_ids: list[str] | Unset = UNSET
        if not isinstance(self.knowledge_base_ids, Unset):
            knowledge_base_ids = self.knowledge_base_ids

        tags: list[str] | Unset = UNSET
        if not isinstance(self.tags, Unset):
            tags = self.tags

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "display_name": display_name,
            }
        )
        if customer_agent_id is not UNSET:
            field_dict["customer_agent_id"] = customer_agent_id
        if model_type is not UNSET:
            field_dict["model_type"] = model_type
        if phone_number is not UNSET:
            field_dict["phone_number"] = phone_number
        if endpoint is not UNSET:
            field_dict["endpoint"] = endpoint
        if prompt is not UNSET:
            field_dict["prompt"] = prompt
        if language is not UNSET:
            field_dict["language"] = language
        if attributes is not UNSET:
            field_dict["attributes"] = attributes
        if metadata is not UNSET:
            field_dict["metadata"] = metadata
        if workflows is not UNSET:
            field_dict["workflows"] = workflows
        if metric_ids is not UNSET:
            field_dict["metric_ids"] = metric_ids
        if test_set_ids is not UNSET:
            field_dict["test_set_ids"] = test_set_ids
        if knowledge_base_ids is not UNSET:
            field_dict["knowledge_base_ids"] = knowledge_base_ids
        if tags is not UNSET:
            field_dict["tags"] = tags

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.agent_attributes import AgentAttributes  # noqa: PLC0415
        from ..models.agent_metadata import AgentMetadata  # noqa: PLC0415
        from ..models.agent_workflows import AgentWorkflows  # noqa: PLC0415

        d = dict(src_dict)
        display_name = d.pop("display_name")

        def _parse_customer_agent_id(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        customer_agent_id = _parse_customer_agent_id(d.pop("customer_agent_id", UNSET))

        _model_type = d.pop("model_type", UNSET)
        model_type: AgentModelType | Unset
        if isinstance(_model_type, Unset):
            model_type = UNSET
        else:
            model_type = check_agent_model_type(_model_type)

        def _parse_phone_number(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        phone_number = _parse_phone_number(d.pop("phone_number", UNSET))

        def _parse_endpoint(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        endpoint = _parse_endpoint(d.pop("endpoint", UNSET))

        def _parse_prompt(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        prompt = _parse_prompt(d.pop("prompt", UNSET))

        def _parse_language(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        language = _parse_language(d.pop("language", UNSET))

        _attributes = d.pop("attributes", UNSET)
        attributes: AgentAttributes | Unset
        if isinstance(_attributes, Unset):
            attributes = UNSET
        else:
            attributes = AgentAttributes.from_dict(_attributes)

        _metadata = d.pop("metadata", UNSET)
        metadata: AgentMetadata | Unset
        if isinstance(_metadata, Unset):
            metadata = UNSET
        else:
            metadata = AgentMetadata.from_dict(_metadata)

        _workflows = d.pop("workflows", UNSET)
        workflows: AgentWorkflows | Unset
        if isinstance(_workflows, Unset):
            workflows = UNSET
        else:
            workflows = AgentWorkflows.from_dict(_workflows)

        metric_ids = cast(list[str], d.pop("metric_ids", UNSET))

        test_set_ids = cast(list[str], d.pop("test_set_ids", UNSET))

        knowledge_base_ids = cast(list[str], d.pop("knowledge_base_ids", UNSET))

        tags = cast(list[str], d.pop("tags", UNSET))

        agent = cls(
            display_name=display_name,
            customer_agent_id=customer_agent_id,
            model_type=model_type,
            phone_number=phone_number,
            endpoint=endpoint,
            prompt=prompt,
            language=language,
            attributes=attributes,
            metadata=metadata,
            workflows=workflows,
            metric_ids=metric_ids,
            test_set_ids=test_set_ids,
            knowledge_base_ids=knowledge_base_ids,
            tags=tags,
        )

        agent.additional_properties = d
        return agent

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
