from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.case_change_change import CaseChangeChange, check_case_change_change

if TYPE_CHECKING:
    from ..models.side import Side


T = TypeVar("T", bound="CaseChange")


@_attrs_define
class CaseChange:
    """
    Attributes:
        test_case_id (str):
        name (str):
        mutation_id (None | str):
        mutation_name (None | str):
        change (CaseChangeChange):
        why (str):
        before (None | Side):
        after (None | Side):
    """

    test_case_id: str
    name: str
    mutation_id: None | str
    mutation_name: None | str
    change: CaseChangeChange
    why: str
    before: None | Side
    after: None | Side
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        from ..models.side import Side  # noqa: PLC0415

        test_case_id = self.test_case_id

        name = self.name

        mutation_id: None | str
        mutation_id = self.mutation_id

        mutation_name: None | str
        mutation_name = self.mutation_name

        change: str = self.change

        why = self.why

        before: dict[str, Any] | None
        if isinstance(self.before, Side):
            before = self.before.to_dict()
        else:
            before = self.before

        after: dict[str, Any] | None
        if isinstance(self.after, Side):
            after = self.after.to_dict()
        else:
            after = self.after

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "test_case_id": test_case_id,
                "name": name,
                "mutation_id": mutation_id,
                "mutation_name": mutation_name,
                "change": change,
                "why": why,
                "before": before,
                "after": after,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.side import Side  # noqa: PLC0415

        d = dict(src_dict)
        test_case_id = d.pop("test_case_id")

        name = d.pop("name")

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

        change = check_case_change_change(d.pop("change"))

        why = d.pop("why")

        def _parse_before(data: object) -> None | Side:
            if data is None:
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                before_type_0 = Side.from_dict(data)

                return before_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(None | Side, data)

        before = _parse_before(d.pop("before"))

        def _parse_after(data: object) -> None | Side:
            if data is None:
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                after_type_0 = Side.from_dict(data)

                return after_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(None | Side, data)

        after = _parse_after(d.pop("after"))

        case_change = cls(
            test_case_id=test_case_id,
            name=name,
            mutation_id=mutation_id,
            mutation_name=mutation_name,
            change=change,
            why=why,
            before=before,
            after=after,
        )

        case_change.additional_properties = d
        return case_change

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
