from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.input_kind import InputKind, check_input_kind
from ..types import UNSET, Unset

T = TypeVar("T", bound="Input")


@_attrs_define
class Input:
    """What we pressed or said, and the branch that it matched.

    Attributes:
        kind (InputKind):
        text (str):
        branch (str):
        source (str):
        destination (str):
        start_sample (int):
        end_sample (int):
        delay_seconds (float | None | Unset):
    """

    kind: InputKind
    text: str
    branch: str
    source: str
    destination: str
    start_sample: int
    end_sample: int
    delay_seconds: float | None | Unset = UNSET
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        kind: str = self.kind

        text = self.text

        branch = self.branch

        source = self.source

        destination = self.destination

        start_sample = self.start_sample

        end_sample = self.end_sample

        delay_seconds: float | None | Unset
        if isinstance(self.delay_seconds, Unset):
            delay_seconds = UNSET
        else:
            delay_seconds = self.delay_seconds

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "kind": kind,
                "text": text,
                "branch": branch,
                "source": source,
                "destination": destination,
                "start_sample": start_sample,
                "end_sample": end_sample,
            }
        )
        if delay_seconds is not UNSET:
            field_dict["delay_seconds"] = delay_seconds

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        kind = check_input_kind(d.pop("kind"))

        text = d.pop("text")

        branch = d.pop("branch")

        source = d.pop("source")

        destination = d.pop("destination")

        start_sample = d.pop("start_sample")

        end_sample = d.pop("end_sample")

        def _parse_delay_seconds(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        delay_seconds = _parse_delay_seconds(d.pop("delay_seconds", UNSET))

        input_ = cls(
            kind=kind,
            text=text,
            branch=branch,
            source=source,
            destination=destination,
            start_sample=start_sample,
            end_sample=end_sample,
            delay_seconds=delay_seconds,
        )

        input_.additional_properties = d
        return input_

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
