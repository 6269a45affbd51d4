from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.divergence_kind import DivergenceKind, check_divergence_kind

T = TypeVar("T", bound="Divergence")


@_attrs_define
class Divergence:
    """
    Attributes:
        node (str):
        kind (DivergenceKind):
        expected (str):
        heard (str):
        heard_node (None | str):
        why (str):
    """

    node: str
    kind: DivergenceKind
    expected: str
    heard: str
    heard_node: None | str
    why: str
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        node = self.node

        kind: str = self.kind

        expected = self.expected

        heard = self.heard

        heard_node: None | str
        heard_node = self.heard_node

        why = self.why

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "node": node,
                "kind": kind,
                "expected": expected,
                "heard": heard,
                "heard_node": heard_node,
                "why": why,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        node = d.pop("node")

        kind = check_divergence_kind(d.pop("kind"))

        expected = d.pop("expected")

        heard = d.pop("heard")

        def _parse_heard_node(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        heard_node = _parse_heard_node(d.pop("heard_node"))

        why = d.pop("why")

        divergence = cls(
            node=node,
            kind=kind,
            expected=expected,
            heard=heard,
            heard_node=heard_node,
            why=why,
        )

        divergence.additional_properties = d
        return divergence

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
