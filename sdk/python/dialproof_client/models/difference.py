from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.difference_verdict import DifferenceVerdict, check_difference_verdict

T = TypeVar("T", bound="Difference")


@_attrs_define
class Difference:
    """One span where the words differ. A missing word has an empty span, at its place.

    Attributes:
        expected (str):
        heard (str):
        verdict (DifferenceVerdict):
        why (str):
        start_sample (int):
        end_sample (int):
    """

    expected: str
    heard: str
    verdict: DifferenceVerdict
    why: str
    start_sample: int
    end_sample: int
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        expected = self.expected

        heard = self.heard

        verdict: str = self.verdict

        why = self.why

        start_sample = self.start_sample

        end_sample = self.end_sample

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "expected": expected,
                "heard": heard,
                "verdict": verdict,
                "why": why,
                "start_sample": start_sample,
                "end_sample": end_sample,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        expected = d.pop("expected")

        heard = d.pop("heard")

        verdict = check_difference_verdict(d.pop("verdict"))

        why = d.pop("why")

        start_sample = d.pop("start_sample")

        end_sample = d.pop("end_sample")

        difference = cls(
            expected=expected,
            heard=heard,
            verdict=verdict,
            why=why,
            start_sample=start_sample,
            end_sample=end_sample,
        )

        difference.additional_properties = d
        return difference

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
