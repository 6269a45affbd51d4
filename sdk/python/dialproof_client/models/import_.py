from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.import_cases_type_0_item import ImportCasesType0Item


T = TypeVar("T", bound="Import")


@_attrs_define
class Import:
    """
    Attributes:
        content (None | str | Unset):
        file_name (None | str | Unset):
        cases (list[ImportCasesType0Item] | None | Unset):
        display_name (None | str | Unset):
        test_set_id (None | str | Unset):
        agent_ids (list[str] | Unset):
        dry_run (bool | Unset):  Default: False.
    """

    content: None | str | Unset = UNSET
    file_name: None | str | Unset = UNSET
    cases: list[ImportCasesType0Item] | None | Unset = UNSET
    display_name: None | str | Unset = UNSET
    test_set_id: None | str | Unset = UNSET
    agent_ids: list[str] | Unset = UNSET
    dry_run: bool | Unset = False
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        content: None | str | Unset
        if isinstance(self.content, Unset):
            content = UNSET
        else:
            content = self.content

        file_name: None | str | Unset
        if isinstance(self.file_name, Unset):
            file_name = UNSET
        else:
            file_name = self.file_name

        cases: list[dict[str, Any]] | None | Unset
        if isinstance(self.cases, Unset):
            cases = UNSET
        elif isinstance(self.cases, list):
            cases = []
            for cases_type_0_item_data in self.cases:
                cases_type_0_item = cases_type_0_item_data.to_dict()
                cases.append(cases_type_0_item)

        else:
            cases = self.cases

        display_name: None | str | Unset
        if isinstance(self.display_name, Unset):
            display_name = UNSET
        else:
            display_name = self.display_name

        test_set_id: None | str | Unset
        if isinstance(self.test_set_id, Unset):
            test_set_id = UNSET
        else:
            test_set_id = self.test_set_id

        agent_ids: list[str] | Unset = UNSET
        if not isinstance(self.agent_ids, Unset):
            agent_ids = self.agent_ids

        dry_run = self.dry_run

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update({})
        if content is not UNSET:
            field_dict["content"] = content
        if file_name is not UNSET:
            field_dict["file_name"] = file_name
        if cases is not UNSET:
            field_dict["cases"] = cases
        if display_name is not UNSET:
            field_dict["display_name"] = display_name
        if test_set_id is not UNSET:
            field_dict["test_set_id"] = test_set_id
        if agent_ids is not UNSET:
            field_dict["agent_ids"] = agent_ids
        if dry_run is not UNSET:
            field_dict["dry_run"] = dry_run

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.import_cases_type_0_item import ImportCasesType0Item  # noqa: PLC0415

        d = dict(src_dict)

        def _parse_content(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        content = _parse_content(d.pop("content", UNSET))

        def _parse_file_name(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        file_name = _parse_file_name(d.pop("file_name", UNSET))

        def _parse_cases(data: object) -> list[ImportCasesType0Item] | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, list):
                    raise TypeError()
                cases_type_0 = []
                _cases_type_0 = data
                for cases_type_0_item_data in _cases_type_0:
                    cases_type_0_item = ImportCasesType0Item.from_dict(cases_type_0_item_data)

                    cases_type_0.append(cases_type_0_item)

                return cases_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(list[ImportCasesType0Item] | None | Unset, data)

        cases = _parse_cases(d.pop("cases", UNSET))

        def _parse_display_name(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        display_name = _parse_display_name(d.pop("display_name", UNSET))

        def _parse_test_set_id(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        test_set_id = _parse_test_set_id(d.pop("test_set_id", UNSET))

        agent_ids = cast(list[str], d.pop("agent_ids", UNSET))

        dry_run = d.pop("dry_run", UNSET)

        import_ = cls(
            content=content,
            file_name=file_name,
            cases=cases,
            display_name=display_name,
            test_set_id=test_set_id,
            agent_ids=agent_ids,
            dry_run=dry_run,
        )

        import_.additional_properties = d
        return import_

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
