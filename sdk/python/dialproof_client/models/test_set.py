from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.test_set_parameters import TestSetParameters
    from ..models.test_set_test_set_metadata import TestSetTestSetMetadata


T = TypeVar("T", bound="TestSet")


@_attrs_define
class TestSet:
    """
    Attributes:
        display_name (str):
        slug (None | str | Unset):
        description (None | str | Unset):
        test_set_type (None | str | Unset):
        test_set_metadata (TestSetTestSetMetadata | Unset):
        parameters (TestSetParameters | Unset):
        tags (list[str] | Unset):
    """

    display_name: str
    slug: None | str | Unset = UNSET
    description: None | str | Unset = UNSET
    test_set_type: None | str | Unset = UNSET
    test_set_metadata: TestSetTestSetMetadata | Unset = UNSET
    parameters: TestSetParameters | Unset = UNSET
    tags: list[str] | Unset = UNSET
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        display_name = self.display_name

        slug: None | str | Unset
        if isinstance(self.slug, Unset):
            slug = UNSET
        else:
            slug = self.slug

        description: None | str | Unset
        if isinstance(self.description, Unset):
            description = UNSET
        else:
            description = self.description

        test_set_type: None | str | Unset
        if isinstance(self.test_set_type, Unset):
            test_set_type = UNSET
        else:
            test_set_type = self.test_set_type

        test_set_metadata: dict[str, Any] | Unset = UNSET
        if not isinstance(self.test_set_metadata, Unset):
            test_set_metadata = self.test_set_metadata.to_dict()

        parameters: dict[str, Any] | Unset = UNSET
        if not isinstance(self.parameters, Unset):
            parameters = self.parameters.to_dict()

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
        if slug is not UNSET:
            field_dict["slug"] = slug
        if description is not UNSET:
            field_dict["description"] = description
        if test_set_type is not UNSET:
            field_dict["test_set_type"] = test_set_type
        if test_set_metadata is not UNSET:
            field_dict["test_set_metadata"] = test_set_metadata
        if parameters is not UNSET:
            field_dict["parameters"] = parameters
        if tags is not UNSET:
            field_dict["tags"] = tags

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.test_set_parameters import TestSetParameters  # noqa: PLC0415
        from ..models.test_set_test_set_metadata import TestSetTestSetMetadata  # noqa: PLC0415

        d = dict(src_dict)
        display_name = d.pop("display_name")

        def _parse_slug(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        slug = _parse_slug(d.pop("slug", UNSET))

        def _parse_description(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        description = _parse_description(d.pop("description", UNSET))

        def _parse_test_set_type(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        test_set_type = _parse_test_set_type(d.pop("test_set_type", UNSET))

        _test_set_metadata = d.pop("test_set_metadata", UNSET)
        test_set_metadata: TestSetTestSetMetadata | Unset
        if isinstance(_test_set_metadata, Unset):
            test_set_metadata = UNSET
        else:
            test_set_metadata = TestSetTestSetMetadata.from_dict(_test_set_metadata)

        _parameters = d.pop("parameters", UNSET)
        parameters: TestSetParameters | Unset
        if isinstance(_parameters, Unset):
            parameters = UNSET
        else:
            parameters = TestSetParameters.from_dict(_parameters)

        tags = cast(list[str], d.pop("tags", UNSET))

        test_set = cls(
            display_name=display_name,
            slug=slug,
            description=description,
            test_set_type=test_set_type,
            test_set_metadata=test_set_metadata,
            parameters=parameters,
            tags=tags,
        )

        test_set.additional_properties = d
        return test_set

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
