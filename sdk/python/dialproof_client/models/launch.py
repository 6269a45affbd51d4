from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.launch_config_overrides import LaunchConfigOverrides
    from ..models.options import Options
    from ..models.run_metadata import RunMetadata


T = TypeVar("T", bound="Launch")


@_attrs_define
class Launch:
    """
    Attributes:
        agent_id (str):
        persona_id (str):
        test_set_id (str):
        metric_ids (list[str] | Unset):
        mutation_id (None | str | Unset):
        mutation_ids (list[str] | Unset):
        config_overrides (LaunchConfigOverrides | Unset):
        options (Options | Unset):
        metadata (RunMetadata | Unset):
    """

    agent_id: str
    persona_id: str
    test_set_id: str
    metric_ids: list[str] | Unset = UNSET
    mutation_id: None | str | Unset = UNSET
    mutation_ids: list[str] | Unset = UNSET
    config_overrides: LaunchConfigOverrides | Unset = UNSET
    options: Options | Unset = UNSET
    metadata: RunMetadata | Unset = UNSET
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        agent_id = self.agent_id

        persona_id = self.persona_id

        test_set_id = self.test_set_id

        metric_ids: list[str] | Unset = UNSET
        if not isinstance(self.metric_ids, Unset):
            metric_ids = self.metric_ids

        mutation_id: None | str | Unset
        if isinstance(self.mutation_id, Unset):
            mutation_id = UNSET
        else:
            mutation_id = self.mutation_id

        mutation_ids: list[str] | Unset = UNSET
        if not isinstance(self.mutation_ids, Unset):
            mutation_ids = self.mutation_ids

        config_overrides: dict[str, Any] | Unset = UNSET
        if not isinstance(self.config_overrides, Unset):
            config_overrides = self.config_overrides.to_dict()

        options: dict[str, Any] | Unset = UNSET
        if not isinstance(self.options, Unset):
            options = self.options.to_dict()

        metadata: dict[str, Any] | Unset = UNSET
        if not isinstance(self.metadata, Unset):
            metadata = self.metadata.to_dict()

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "agent_id": agent_id,
                "persona_id": persona_id,
                "test_set_id": test_set_id,
            }
        )
        if metric_ids is not UNSET:
            field_dict["metric_ids"] = metric_ids
        if mutation_id is not UNSET:
            field_dict["mutation_id"] = mutation_id
        if mutation_ids is not UNSET:
            field_dict["mutation_ids"] = mutation_ids
        if config_overrides is not UNSET:
            field_dict["config_overrides"] = config_overrides
        if options is not UNSET:
            field_dict["options"] = options
        if metadata is not UNSET:
            field_dict["metadata"] = metadata

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.launch_config_overrides import LaunchConfigOverrides  # noqa: PLC0415
        from ..models.options import Options  # noqa: PLC0415
        from ..models.run_metadata import RunMetadata  # noqa: PLC0415

        d = dict(src_dict)
        agent_id = d.pop("agent_id")

        persona_id = d.pop("persona_id")

        test_set_id = d.pop("test_set_id")

        metric_ids = cast(list[str], d.pop("metric_ids", UNSET))

        def _parse_mutation_id(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        mutation_id = _parse_mutation_id(d.pop("mutation_id", UNSET))

        mutation_ids = cast(list[str], d.pop("mutation_ids", UNSET))

        _config_overrides = d.pop("config_overrides", UNSET)
        config_overrides: LaunchConfigOverrides | Unset
        if isinstance(_config_overrides, Unset):
            config_overrides = UNSET
        else:
            config_overrides = LaunchConfigOverrides.from_dict(_config_overrides)

        _options = d.pop("options", UNSET)
        options: Options | Unset
        if isinstance(_options, Unset):
            options = UNSET
        else:
            options = Options.from_dict(_options)

        _metadata = d.pop("metadata", UNSET)
        metadata: RunMetadata | Unset
        if isinstance(_metadata, Unset):
            metadata = UNSET
        else:
            metadata = RunMetadata.from_dict(_metadata)

        launch = cls(
            agent_id=agent_id,
            persona_id=persona_id,
            test_set_id=test_set_id,
            metric_ids=metric_ids,
            mutation_id=mutation_id,
            mutation_ids=mutation_ids,
            config_overrides=config_overrides,
            options=options,
            metadata=metadata,
        )

        launch.additional_properties = d
        return launch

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
