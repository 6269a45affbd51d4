from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

if TYPE_CHECKING:
    from ..models.case_change import CaseChange
    from ..models.comparison_counts import ComparisonCounts


T = TypeVar("T", bound="Comparison")


@_attrs_define
class Comparison:
    """
    Attributes:
        before_id (str):
        after_id (str):
        flow_changed (bool):
        prompt_changed (bool):
        agent_changes (list[str]):
        counts (ComparisonCounts):
        cases (list[CaseChange]):
    """

    before_id: str
    after_id: str
    flow_changed: bool
    prompt_changed: bool
    agent_changes: list[str]
    counts: ComparisonCounts
    cases: list[CaseChange]
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        before_id = self.before_id

        after_id = self.after_id

        flow_changed = self.flow_changed

        prompt_changed = self.prompt_changed

        agent_changes = self.agent_changes

        counts = self.counts.to_dict()

        cases = []
        for cases_item_data in self.cases:
            cases_item = cases_item_data.to_dict()
            cases.append(cases_item)

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "before_id": before_id,
                "after_id": after_id,
                "flow_changed": flow_changed,
                "prompt_changed": prompt_changed,
                "agent_changes": agent_changes,
                "counts": counts,
                "cases": cases,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.case_change import CaseChange  # noqa: PLC0415
        from ..models.comparison_counts import ComparisonCounts  # noqa: PLC0415

        d = dict(src_dict)
        before_id = d.pop("before_id")

        after_id = d.pop("after_id")

        flow_changed = d.pop("flow_changed")

        prompt_changed = d.pop("prompt_changed")

        agent_changes = cast(list[str], d.pop("agent_changes"))

        counts = ComparisonCounts.from_dict(d.pop("counts"))

        cases = []
        _cases = d.pop("cases")
        for cases_item_data in _cases:
            cases_item = CaseChange.from_dict(cases_item_data)

            cases.append(cases_item)

        comparison = cls(
            before_id=before_id,
            after_id=after_id,
            flow_changed=flow_changed,
            prompt_changed=prompt_changed,
            agent_changes=agent_changes,
            counts=counts,
            cases=cases,
        )

        comparison.additional_properties = d
        return comparison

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
