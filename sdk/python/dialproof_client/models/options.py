from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..types import UNSET, Unset

T = TypeVar("T", bound="Options")


@_attrs_define
class Options:
    """
    Attributes:
        iteration_count (int | Unset):  Default: 1.
        concurrency (int | Unset):  Default: 1.
        sub_sample_size (int | Unset):  Default: 0.
        sub_sample_seed (int | None | Unset):
        test_case_ids (list[str] | None | Unset):
        redials (int | None | Unset):
    """

    iteration_count: int | Unset = 1
    concurrency: int | Unset = 1
    sub_sample_size: int | Unset = 0
    sub_sample_seed: int | None | Unset = UNSET
    test_case_ids: list[str] | None | Unset = UNSET
    redials: int | None | Unset = UNSET
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        iteration_count = self.iteration_count

        concurrency = self.concurrency

        sub_sample_size = self.sub_sample_size

        sub_sample_seed: int | None | Unset
        if isinstance(self.sub_sample_seed, Unset):
            sub_sample_seed = UNSET
        else:
            sub_sample_seed = self.sub_sample_seed

        test_case_ids: list[str] | None | Unset
        if isinstance(self.test_case_ids, Unset):
            test_case_ids = UNSET
        elif isinstance(self.test_case_ids, list):
            test_case_ids = self.test_case_ids

        else:
            test_case_ids = self.test_case_ids

        redials: int | None | Unset
        if isinstance(self.redials, Unset):
            redials = UNSET
        else:
            redials = self.redials

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update({})
        if iteration_count is not UNSET:
            field_dict["iteration_count"] = iteration_count
        if concurrency is not UNSET:
            field_dict["concurrency"] = concurrency
        if sub_sample_size is not UNSET:
            field_dict["sub_sample_size"] = sub_sample_size
        if sub_sample_seed is not UNSET:
            field_dict["sub_sample_seed"] = sub_sample_seed
        if test_case_ids is not UNSET:
            field_dict["test_case_ids"] = test_case_ids
        if redials is not UNSET:
            field_dict["redials"] = redials

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        iteration_count = d.pop("iteration_count", UNSET)

        concurrency = d.pop("concurrency", UNSET)

        sub_sample_size = d.pop("sub_sample_size", UNSET)

        def _parse_sub_sample_seed(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        sub_sample_seed = _parse_sub_sample_seed(d.pop("sub_sample_seed", UNSET))

        def _parse_test_case_ids(data: object) -> list[str] | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, list):
                    raise TypeError()
                test_case_ids_type_0 = cast(list[str], data)

                return test_case_ids_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(list[str] | None | Unset, data)

        test_case_ids = _parse_test_case_ids(d.pop("test_case_ids", UNSET))

        def _parse_redials(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        redials = _parse_redials(d.pop("redials", UNSET))

        options = cls(
            iteration_count=iteration_count,
            concurrency=concurrency,
            sub_sample_size=sub_sample_size,
            sub_sample_seed=sub_sample_seed,
            test_case_ids=test_case_ids,
            redials=redials,
        )

        options.additional_properties = d
        return options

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
