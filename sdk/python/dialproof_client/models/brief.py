from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.brief_category_type_0 import BriefCategoryType0, check_brief_category_type_0
from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.attribute import Attribute
    from ..models.context_file import ContextFile


T = TypeVar("T", bound="Brief")


@_attrs_define
class Brief:
    """
    Attributes:
        description (str):
        count (int | Unset):  Default: 5.
        category (BriefCategoryType0 | Literal['mixed'] | Unset):  Default: 'mixed'.
        agent_id (None | str | Unset):
        context (list[ContextFile] | Unset):
        attributes (list[Attribute] | Unset):
    """

    description: str
    count: int | Unset = 5
    category: BriefCategoryType0 | Literal["mixed"] | Unset = "mixed"
    agent_id: None | str | Unset = UNSET
    context: list[ContextFile] | Unset = UNSET
    attributes: list[Attribute] | Unset = UNSET
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        description = self.description

        count = self.count

        category: Literal["mixed"] | str | Unset
        if isinstance(self.category, Unset):
            category = UNSET
        elif isinstance(self.category, str):
            category = self.category
        else:
            category = self.category

        agent_id: None | str | Unset
        if isinstance(self.agent_id, Unset):
            agent_id = UNSET
        else:
            agent_id = self.agent_id

        context: list[dict[str, Any]] | Unset = UNSET
        if not isinstance(self.context, Unset):
            context = []
            for context_item_data in self.context:
                context_item = context_item_data.to_dict()
                context.append(context_item)

        attributes: list[dict[str, Any]] | Unset = UNSET
        if not isinstance(self.attributes, Unset):
            attributes = []
            for attributes_item_data in self.attributes:
                attributes_item = attributes_item_data.to_dict()
                attributes.append(attributes_item)

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "description": description,
            }
        )
        if count is not UNSET:
            field_dict["count"] = count
        if category is not UNSET:
            field_dict["category"] = category
        if agent_id is not UNSET:
            field_dict["agent_id"] = agent_id
        if context is not UNSET:
            field_dict["context"] = context
        if attributes is not UNSET:
            field_dict["attributes"] = attributes

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.attribute import Attribute  # noqa: PLC0415
        from ..models.context_file import ContextFile  # noqa: PLC0415

        d = dict(src_dict)
        description = d.pop("description")

        count = d.pop("count", UNSET)

        def _parse_category(data: object) -> BriefCategoryType0 | Literal["mixed"] | Unset:
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                category_type_0 = check_brief_category_type_0(data)

                return category_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            category_type_1 = cast(Literal["mixed"], data)
            if category_type_1 != "mixed":
                raise ValueError(f"category_type_1 must match const 'mixed', got '{category_type_1}'")
            return category_type_1

        category = _parse_category(d.pop("category", UNSET))

        def _parse_agent_id(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        agent_id = _parse_agent_id(d.pop("agent_id", UNSET))

        _context = d.pop("context", UNSET)
        context: list[ContextFile] | Unset = UNSET
        if _context is not UNSET:
            context = []
            for context_item_data in _context:
                context_item = ContextFile.from_dict(context_item_data)

                context.append(context_item)

        _attributes = d.pop("attributes", UNSET)
        attributes: list[Attribute] | Unset = UNSET
        if _attributes is not UNSET:
            attributes = []
            for attributes_item_data in _attributes:
                attributes_item = Attribute.from_dict(attributes_item_data)

                attributes.append(attributes_item)

        brief = cls(
            description=description,
            count=count,
            category=category,
            agent_id=agent_id,
            context=context,
            attributes=attributes,
        )

        brief.additional_properties = d
        return brief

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
