from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.drafted_flow_drafted_by import DraftedFlowDraftedBy, check_drafted_flow_drafted_by
from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.drafted_flow_ivr_flow import DraftedFlowIvrFlow


T = TypeVar("T", bound="DraftedFlow")


@_attrs_define
class DraftedFlow:
    """
    Attributes:
        ivr_flow (DraftedFlowIvrFlow):
        drafted_by (DraftedFlowDraftedBy):
        not_understood (list[str] | Unset):
        notes (list[str] | Unset):
    """

    ivr_flow: DraftedFlowIvrFlow
    drafted_by: DraftedFlowDraftedBy
    not_understood: list[str] | Unset = UNSET
    notes: list[str] | Unset = UNSET
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        ivr_flow = self.ivr_flow.to_dict()

        drafted_by: str = self.drafted_by

        not_understood: list[str] | Unset = UNSET
        if not isinstance(self.not_understood, Unset):
            not_understood = self.not_understood

        notes: list[str] | Unset = UNSET
        if not isinstance(self.notes, Unset):
            notes = self.notes

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "ivr_flow": ivr_flow,
                "drafted_by": drafted_by,
            }
        )
        if not_understood is not UNSET:
            field_dict["not_understood"] = not_understood
        if notes is not UNSET:
            field_dict["notes"] = notes

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.drafted_flow_ivr_flow import DraftedFlowIvrFlow  # noqa: PLC0415

        d = dict(src_dict)
        ivr_flow = DraftedFlowIvrFlow.from_dict(d.pop("ivr_flow"))

        drafted_by = check_drafted_flow_drafted_by(d.pop("drafted_by"))

        not_understood = cast(list[str], d.pop("not_understood", UNSET))

        notes = cast(list[str], d.pop("notes", UNSET))

        drafted_flow = cls(
            ivr_flow=ivr_flow,
            drafted_by=drafted_by,
            not_understood=not_understood,
            notes=notes,
        )

        drafted_flow.additional_properties = d
        return drafted_flow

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
