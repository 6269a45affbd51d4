from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.call_me_variables import CallMeVariables


T = TypeVar("T", bound="CallMe")


@_attrs_define
class CallMe:
    """
    Attributes:
        number (str):
        line (None | str | Unset):
        variables (CallMeVariables | Unset):
    """

    number: str
    line: None | str | Unset = UNSET
    variables: CallMeVariables | Unset = UNSET
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        number = self.number

        line: None | str | Unset
        if isinstance(self.line, Unset):
            line = UNSET
        else:
            line = self.line

        variables: dict[str, Any] | Unset = UNSET
        if not isinstance(self.variables, Unset):
            variables = self.variables.to_dict()

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "number": number,
            }
        )
        if line is not UNSET:
            field_dict["line"] = line
        if variables is not UNSET:
            field_dict["variables"] = variables

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.call_me_variables import CallMeVariables  # noqa: PLC0415

        d = dict(src_dict)
        number = d.pop("number")

        def _parse_line(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        line = _parse_line(d.pop("line", UNSET))

        _variables = d.pop("variables", UNSET)
        variables: CallMeVariables | Unset
        if isinstance(_variables, Unset):
            variables = UNSET
        else:
            variables = CallMeVariables.from_dict(_variables)

        call_me = cls(
            number=number,
            line=line,
            variables=variables,
        )

        call_me.additional_properties = d
        return call_me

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
