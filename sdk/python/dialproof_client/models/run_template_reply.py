from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar

from attrs import define as _attrs_define
from attrs import field as _attrs_field

if TYPE_CHECKING:
    from ..models.run_template_resource import RunTemplateResource


T = TypeVar("T", bound="RunTemplateReply")


@_attrs_define
class RunTemplateReply:
    """
    Attributes:
        run_template (RunTemplateResource):
    """

    run_template: RunTemplateResource
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        run_template = self.run_template.to_dict()

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "run_template": run_template,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.run_template_resource import RunTemplateResource  # noqa: PLC0415

        d = dict(src_dict)
        run_template = RunTemplateResource.from_dict(d.pop("run_template"))

        run_template_reply = cls(
            run_template=run_template,
        )

        run_template_reply.additional_properties = d
        return run_template_reply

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
