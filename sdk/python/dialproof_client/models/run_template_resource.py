from __future__ import annotations

import datetime
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.run_template_resource_metadata import RunTemplateResourceMetadata


T = TypeVar("T", bound="RunTemplateResource")


@_attrs_define
class RunTemplateResource:
    """
    Attributes:
        display_name (str):
        agent_ids (list[str]):
        persona_ids (list[str]):
        test_set_ids (list[str]):
        name (str):
        id (str):
        create_time (datetime.datetime):
        update_time (datetime.datetime):
        agent_id (str):
        persona_id (str):
        test_set_id (str):
        iteration_count (int | Unset):  Default: 1.
        concurrency (int | Unset):  Default: 1.
        sub_sample_size (int | Unset):  Default: 0.
        sub_sample_seed (int | None | Unset):
        test_case_ids (list[str] | None | Unset):
        redials (int | None | Unset):
        description (str | Unset):  Default: ''.
        metric_ids (list[str] | Unset):
        mutation_ids (list[str] | Unset):
        metadata (RunTemplateResourceMetadata | Unset):
        tags (list[str] | Unset):
    """

    display_name: str
    agent_ids: list[str]
    persona_ids: list[str]
    test_set_ids: list[str]
    name: str
    id: str
    create_time: datetime.datetime
    update_time: datetime.datetime
    agent_id: str
    persona_id: str
    test_set_id: str
    iteration_count: int | Unset = 1
    concurrency: int | Unset = 1
    sub_sample_size: int | Unset = 0
    sub_sample_seed: int | None | Unset = UNSET
    test_case_ids: list[str] | None | Unset = UNSET
    redials: int | None | Unset = UNSET
    description: str | Unset = ""
    metric_ids: list[str] | Unset = UNSET
    mutation_ids: list[str] | Unset = UNSET
    metadata: RunTemplateResourceMetadata | Unset = UNSET
    tags: list[str] | Unset = UNSET
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        display_name = self.display_name

        agent_ids = self.agent_ids

        persona_ids = self.persona_ids

        test_set_ids = self.test_set_ids

        name = self.name

        id = self.id

        create_time = self.create_time.isoformat()

        update_time = self.update_time.isoformat()

        agent_id = self.agent_id

        persona_id = self.persona_id

        test_set_id = self.test_set_id

        iteration_count = self.iteration_count

        concurrency = self.concurrency

        sub_sample_size = self.sub_sample_size

        sub_sample_seed: int | None | Unset
        if isinstance(self.sub_sample_seed, Unset):
            sub_sample_seed = UNSET
        else:
            sub_sample_seed = self.sub_sample_seed

        test_case_ids: list[str] | None | Unset
        if isinstance(self.test_case_ids, Unset):
            test_case_ids = UNSET
        elif isinstance(self.test_case_ids, list):
            test_case_ids = self.test_case_ids

        else:
            test_case_ids = self.test_case_ids

        redials: int | None | Unset
        if isinstance(self.redials, Unset):
            redials = UNSET
        else:
            redials = self.redials

        description = self.description

        metric_ids: list[str] | Unset = UNSET
        if not isinstance(self.metric_ids, Unset):
            metric_ids = self.metric_ids

        mutation_ids: list[str] | Unset = UNSET
        if not isinstance(self.mutation_ids, Unset):
            mutation_ids = self.mutation_ids

        metadata: dict[str, Any] | Unset = UNSET
        if not isinstance(self.metadata, Unset):
            metadata = self.metadata.to_dict()

        tags: list[str] | Unset = UNSET
        if not isinstance(self.tags, Unset):
            tags = self.tags

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "display_name": display_name,
                "agent_ids": agent_ids,
                "persona_ids": persona_ids,
                "test_set_ids": test_set_ids,
                "name": name,
                "id": id,
                "create_time": create_time,
                "update_time": update_time,
                "agent_id": agent_id,
                "persona_id": persona_id,
                "test_set_id": test_set_id,
            }
        )
        if iteration_count is not UNSET:
            field_dict["iteration_count"] = iteration_count
        if concurrency is not UNSET:
            field_dict["concurrency"] = concurrency
        if sub_sample_size is not UNSET:
            field_dict["sub_sample_size"] = sub_sample_size
        if sub_sample_seed is not UNSET:
            field_dict["sub_sample_seed"] = sub_sample_seed
        if test_case_ids is not UNSET:
            field_dict["test_case_ids"] = test_case_ids
        if redials is not UNSET:
            field_dict["redials"] = redials
        if description is not UNSET:
            field_dict["description"] = description
        if metric_ids is not UNSET:
            field_dict["metric_ids"] = metric_ids
        if mutation_ids is not UNSET:
            field_dict["mutation_ids"] = mutation_ids
        if metadata is not UNSET:
            field_dict["metadata"] = metadata
        if tags is not UNSET:
            field_dict["tags"] = tags

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.run_template_resource_metadata import RunTemplateResourceMetadata  # noqa: PLC0415

        d = dict(src_dict)
        display_name = d.pop("display_name")

        agent_ids = cast(list[str], d.pop("agent_ids"))

        persona_ids = cast(list[str], d.pop("persona_ids"))

        test_set_ids = cast(list[str], d.pop("test_set_ids"))

        name = d.pop("name")

        id = d.pop("id")

        create_time = datetime.datetime.fromisoformat(d.pop("create_time"))

        update_time = datetime.datetime.fromisoformat(d.pop("update_time"))

        agent_id = d.pop("agent_id")

        persona_id = d.pop("persona_id")

        test_set_id = d.pop("test_set_id")

        iteration_count = d.pop("iteration_count", UNSET)

        concurrency = d.pop("concurrency", UNSET)

        sub_sample_size = d.pop("sub_sample_size", UNSET)

        def _parse_sub_sample_seed(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        sub_sample_seed = _parse_sub_sample_seed(d.pop("sub_sample_seed", UNSET))

        def _parse_test_case_ids(data: object) -> list[str] | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, list):
                    raise TypeError()
                test_case_ids_type_0 = cast(list[str], data)

                return test_case_ids_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(list[str] | None | Unset, data)

        test_case_ids = _parse_test_case_ids(d.pop("test_case_ids", UNSET))

        def _parse_redials(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        redials = _parse_redials(d.pop("redials", UNSET))

        description = d.pop("description", UNSET)

        metric_ids = cast(list[str], d.pop("metric_ids", UNSET))

        mutation_ids = cast(list[str], d.pop("mutation_ids", UNSET))

        _metadata = d.pop("metadata", UNSET)
        metadata: RunTemplateResourceMetadata | Unset
        if isinstance(_metadata, Unset):
            metadata = UNSET
        else:
            metadata = RunTemplateResourceMetadata.from_dict(_metadata)

        tags = cast(list[str], d.pop("tags", UNSET))

        run_template_resource = cls(
            display_name=display_name,
            agent_ids=agent_ids,
            persona_ids=persona_ids,
            test_set_ids=test_set_ids,
            name=name,
            id=id,
            create_time=create_time,
            update_time=update_time,
            agent_id=agent_id,
            persona_id=persona_id,
            test_set_id=test_set_id,
            iteration_count=iteration_count,
            concurrency=concurrency,
            sub_sample_size=sub_sample_size,
            sub_sample_seed=sub_sample_seed,
            test_case_ids=test_case_ids,
            redials=redials,
            description=description,
            metric_ids=metric_ids,
            mutation_ids=mutation_ids,
            metadata=metadata,
            tags=tags,
        )

        run_template_resource.additional_properties = d
        return run_template_resource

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
