from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..types import UNSET, Unset

T = TypeVar("T", bound="Measurements")


@_attrs_define
class Measurements:
    """
    Attributes:
        answer_seconds (float | None | Unset):
        longest_silence_seconds (float | None | Unset):
        speech_dbm0 (float | None | Unset):
        noise_dbm0 (float | None | Unset):
        clipped_fraction (float | None | Unset):
        interruptions (int | None | Unset):
        talk_over_seconds (float | None | Unset):
        dead_air_seconds (float | None | Unset):
    """

    answer_seconds: float | None | Unset = UNSET
    longest_silence_seconds: float | None | Unset = UNSET
    speech_dbm0: float | None | Unset = UNSET
    noise_dbm0: float | None | Unset = UNSET
    clipped_fraction: float | None | Unset = UNSET
    interruptions: int | None | Unset = UNSET
    talk_over_seconds: float | None | Unset = UNSET
    dead_air_seconds: float | None | Unset = UNSET
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        answer_seconds: float | None | Unset
        if isinstance(self.answer_seconds, Unset):
            answer_seconds = UNSET
        else:
            answer_seconds = self.answer_seconds

        longest_silence_seconds: float | None | Unset
        if isinstance(self.longest_silence_seconds, Unset):
            longest_silence_seconds = UNSET
        else:
            longest_silence_seconds = self.longest_silence_seconds

        speech_dbm0: float | None | Unset
        if isinstance(self.speech_dbm0, Unset):
            speech_dbm0 = UNSET
        else:
            speech_dbm0 = self.speech_dbm0

        noise_dbm0: float | None | Unset
        if isinstance(self.noise_dbm0, Unset):
            noise_dbm0 = UNSET
        else:
            noise_dbm0 = self.noise_dbm0

        clipped_fraction: float | None | Unset
        if isinstance(self.clipped_fraction, Unset):
            clipped_fraction = UNSET
        else:
            clipped_fraction = self.clipped_fraction

        interruptions: int | None | Unset
        if isinstance(self.interruptions, Unset):
            interruptions = UNSET
        else:
            interruptions = self.interruptions

        talk_over_seconds: float | None | Unset
        if isinstance(self.talk_over_seconds, Unset):
            talk_over_seconds = UNSET
        else:
            talk_over_seconds = self.talk_over_seconds

        dead_air_seconds: float | None | Unset
        if isinstance(self.dead_air_seconds, Unset):
            dead_air_seconds = UNSET
        else:
            dead_air_seconds = self.dead_air_seconds

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update({})
        if answer_seconds is not UNSET:
            field_dict["answer_seconds"] = answer_seconds
        if longest_silence_seconds is not UNSET:
            field_dict["longest_silence_seconds"] = longest_silence_seconds
        if speech_dbm0 is not UNSET:
            field_dict["speech_dbm0"] = speech_dbm0
        if noise_dbm0 is not UNSET:
            field_dict["noise_dbm0"] = noise_dbm0
        if clipped_fraction is not UNSET:
            field_dict["clipped_fraction"] = clipped_fraction
        if interruptions is not UNSET:
            field_dict["interruptions"] = interruptions
        if talk_over_seconds is not UNSET:
            field_dict["talk_over_seconds"] = talk_over_seconds
        if dead_air_seconds is not UNSET:
            field_dict["dead_air_seconds"] = dead_air_seconds

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)

        def _parse_answer_seconds(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        answer_seconds = _parse_answer_seconds(d.pop("answer_seconds", UNSET))

        def _parse_longest_silence_seconds(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        longest_silence_seconds = _parse_longest_silence_seconds(d.pop("longest_silence_seconds", UNSET))

        def _parse_speech_dbm0(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        speech_dbm0 = _parse_speech_dbm0(d.pop("speech_dbm0", UNSET))

        def _parse_noise_dbm0(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        noise_dbm0 = _parse_noise_dbm0(d.pop("noise_dbm0", UNSET))

        def _parse_clipped_fraction(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        clipped_fraction = _parse_clipped_fraction(d.pop("clipped_fraction", UNSET))

        def _parse_interruptions(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        interruptions = _parse_interruptions(d.pop("interruptions", UNSET))

        def _parse_talk_over_seconds(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        talk_over_seconds = _parse_talk_over_seconds(d.pop("talk_over_seconds", UNSET))

        def _parse_dead_air_seconds(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        dead_air_seconds = _parse_dead_air_seconds(d.pop("dead_air_seconds", UNSET))

        measurements = cls(
            answer_seconds=answer_seconds,
            longest_silence_seconds=longest_silence_seconds,
            speech_dbm0=speech_dbm0,
            noise_dbm0=noise_dbm0,
            clipped_fraction=clipped_fraction,
            interruptions=interruptions,
            talk_over_seconds=talk_over_seconds,
            dead_air_seconds=dead_air_seconds,
        )

        measurements.additional_properties = d
        return measurements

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
