from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.agent_metadata_response_format_type_0 import (
    AgentMetadataResponseFormatType0,
    check_agent_metadata_response_format_type_0,
)
from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.agent_metadata_context import AgentMetadataContext
    from ..models.agent_metadata_custom_data_type_1 import AgentMetadataCustomDataType1
    from ..models.agent_metadata_custom_headers_type_1 import AgentMetadataCustomHeadersType1
    from ..models.agent_metadata_initialization_payload_type_1 import AgentMetadataInitializationPayloadType1
    from ..models.agent_metadata_input_template_type_1 import AgentMetadataInputTemplateType1
    from ..models.opening_hours import OpeningHours


T = TypeVar("T", bound="AgentMetadata")


@_attrs_define
class AgentMetadata:
    """
    Attributes:
        chat_endpoint (None | str | Unset):
        authorization_header (None | str | Unset):
        custom_headers (AgentMetadataCustomHeadersType1 | None | str | Unset):
        custom_data (AgentMetadataCustomDataType1 | None | str | Unset):
        initialization_endpoint (None | str | Unset):
        initialization_payload (AgentMetadataInitializationPayloadType1 | None | str | Unset):
        input_template (AgentMetadataInputTemplateType1 | None | str | Unset):
        payload_wrapper (None | str | Unset):
        response_message_path (None | str | Unset):
        strip_message_timestamps (bool | None | Unset):
        response_format (AgentMetadataResponseFormatType0 | None | Unset):
        send_prompt (bool | None | Unset):
        timeout_seconds (float | None | Unset):
        extension (None | str | Unset):
        lines (list[str] | Unset):
        model (None | str | Unset):
        fast (bool | Unset):  Default: False.
        context (AgentMetadataContext | Unset):
        opening_hours (None | OpeningHours | Unset):
        prompt_version (None | str | Unset):
    """

    chat_endpoint: None | str | Unset = UNSET
    authorization_header: None | str | Unset = UNSET
    custom_headers: AgentMetadataCustomHeadersType1 | None | str | Unset = UNSET
    custom_data: AgentMetadataCustomDataType1 | None | str | Unset = UNSET
    initialization_endpoint: None | str | Unset = UNSET
    initialization_payload: AgentMetadataInitializationPayloadType1 | None | str | Unset = UNSET
    input_template: AgentMetadataInputTemplateType1 | None | str | Unset = UNSET
    payload_wrapper: None | str | Unset = UNSET
    response_message_path: None | str | Unset = UNSET
    strip_message_timestamps: bool | None | Unset = UNSET
    response_format: AgentMetadataResponseFormatType0 | None | Unset = UNSET
    send_prompt: bool | None | Unset = UNSET
    timeout_seconds: float | None | Unset = UNSET
    extension: None | str | Unset = UNSET
    lines: list[str] | Unset = UNSET
    model: None | str | Unset = UNSET
    fast: bool | Unset = False
    context: AgentMetadataContext | Unset = UNSET
    opening_hours: None | OpeningHours | Unset = UNSET
    prompt_version: None | str | Unset = UNSET
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        from ..models.agent_metadata_custom_data_type_1 import AgentMetadataCustomDataType1  # noqa: PLC0415
        from ..models.agent_metadata_custom_headers_type_1 import AgentMetadataCustomHeadersType1  # noqa: PLC0415
        from ..models.agent_metadata_initialization_payload_type_1 import AgentMetadataInitializationPayloadType1  # noqa: PLC0415
        from ..models.agent_metadata_input_template_type_1 import AgentMetadataInputTemplateType1  # noqa: PLC0415
        from ..models.opening_hours import OpeningHours  # noqa: PLC0415

        chat_endpoint: None | str | Unset
        if isinstance(self.chat_endpoint, Unset):
            chat_endpoint = UNSET
        else:
            chat_endpoint = self.chat_endpoint

        authorization_header: None | str | Unset
        if isinstance(self.authorization_header, Unset):
            authorization_header = UNSET
        else:
            authorization_header = self.authorization_header

        custom_headers: dict[str, Any] | None | str | Unset
        if isinstance(self.custom_headers, Unset):
            custom_headers = UNSET
        elif isinstance(self.custom_headers, AgentMetadataCustomHeadersType1):
            custom_headers = self.custom_headers.to_dict()
        else:
            custom_headers = self.custom_headers

        custom_data: dict[str, Any] | None | str | Unset
        if isinstance(self.custom_data, Unset):
            custom_data = UNSET
        elif isinstance(self.custom_data, AgentMetadataCustomDataType1):
            custom_data = self.custom_data.to_dict()
        else:
            custom_data = self.custom_data

        initialization_endpoint: None | str | Unset
        if isinstance(self.initialization_endpoint, Unset):
            initialization_endpoint = UNSET
        else:
            initialization_endpoint = self.initialization_endpoint

        initialization_payload: dict[str, Any] | None | str | Unset
        if isinstance(self.initialization_payload, Unset):
            initialization_payload = UNSET
        elif isinstance(self.initialization_payload, AgentMetadataInitializationPayloadType1):
            initialization_payload = self.initialization_payload.to_dict()
        else:
            initialization_payload = self.initialization_payload

        input_template: dict[str, Any] | None | str | Unset
        if isinstance(self.input_template, Unset):
            input_template = UNSET
        elif isinstance(self.input_template, AgentMetadataInputTemplateType1):
            input_template = self.input_template.to_dict()
        else:
            input_template = self.input_template

        payload_wrapper: None | str | Unset
        if isinstance(self.payload_wrapper, Unset):
            payload_wrapper = UNSET
        else:
            payload_wrapper = self.payload_wrapper

        response_message_path: None | str | Unset
        if isinstance(self.response_message_path, Unset):
            response_message_path = UNSET
        else:
            response_message_path = self.response_message_path

        strip_message_timestamps: bool | None | Unset
        if isinstance(self.strip_message_timestamps, Unset):
            strip_message_timestamps = UNSET
        else:
            strip_message_timestamps = self.strip_message_timestamps

        response_format: None | str | Unset
        if isinstance(self.response_format, Unset):
            response_format = UNSET
        elif isinstance(self.response_format, str):
            response_format = self.response_format
        else:
            response_format = self.response_format

        send_prompt: bool | None | Unset
        if isinstance(self.send_prompt, Unset):
            send_prompt = UNSET
        else:
            send_prompt = self.send_prompt

        timeout_seconds: float | None | Unset
        if isinstance(self.timeout_seconds, Unset):
            timeout_seconds = UNSET
        else:
            timeout_seconds = self.timeout_seconds

        extension: None | str | Unset
        if isinstance(self.extension, Unset):
            extension = UNSET
        else:
            extension = self.extension

        lines: list[str] | Unset = UNSET
        if not isinstance(self.lines, Unset):
            lines = self.lines

        model: None | str | Unset
        if isinstance(self.model, Unset):
            model = UNSET
        else:
            model = self.model

        fast = self.fast

        context: dict[str, Any] | Unset = UNSET
        if not isinstance(self.context, Unset):
            context = self.context.to_dict()

        opening_hours: dict[str, Any] | None | Unset
        if isinstance(self.opening_hours, Unset):
            opening_hours = UNSET
        elif isinstance(self.opening_hours, OpeningHours):
            opening_hours = self.opening_hours.to_dict()
        else:
            opening_hours = self.opening_hours

        prompt_version: None | str | Unset
        if isinstance(self.prompt_version, Unset):
            prompt_version = UNSET
        else:
            prompt_version = self.prompt_version

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update({})
        if chat_endpoint is not UNSET:
            field_dict["chat_endpoint"] = chat_endpoint
        if authorization_header is not UNSET:
            field_dict["authorization_header"] = authorization_header
        if custom_headers is not UNSET:
            field_dict["custom_headers"] = custom_headers
        if custom_data is not UNSET:
            field_dict["custom_data"] = custom_data
        if initialization_endpoint is not UNSET:
            field_dict["initialization_endpoint"] = initialization_endpoint
        if initialization_payload is not UNSET:
            field_dict["initialization_payload"] = initialization_payload
        if input_template is not UNSET:
            field_dict["input_template"] = input_template
        if payload_wrapper is not UNSET:
            field_dict["payload_wrapper"] = payload_wrapper
        if response_message_path is not UNSET:
            field_dict["response_message_path"] = response_message_path
        if strip_message_timestamps is not UNSET:
            field_dict["strip_message_timestamps"] = strip_message_timestamps
        if response_format is not UNSET:
            field_dict["response_format"] = response_format
        if send_prompt is not UNSET:
            field_dict["send_prompt"] = send_prompt
        if timeout_seconds is not UNSET:
            field_dict["timeout_seconds"] = timeout_seconds
        if extension is not UNSET:
            field_dict["extension"] = extension
        if lines is not UNSET:
            field_dict["lines"] = lines
        if model is not UNSET:
            field_dict["model"] = model
        if fast is not UNSET:
            field_dict["fast"] = fast
        if context is not UNSET:
            field_dict["context"] = context
        if opening_hours is not UNSET:
            field_dict["opening_hours"] = opening_hours
        if prompt_version is not UNSET:
            field_dict["prompt_version"] = prompt_version

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.agent_metadata_context import AgentMetadataContext  # noqa: PLC0415
        from ..models.agent_metadata_custom_data_type_1 import AgentMetadataCustomDataType1  # noqa: PLC0415
        from ..models.agent_metadata_custom_headers_type_1 import AgentMetadataCustomHeadersType1  # noqa: PLC0415
        from ..models.agent_metadata_initialization_payload_type_1 import AgentMetadataInitializationPayloadType1  # noqa: PLC0415
        from ..models.agent_metadata_input_template_type_1 import AgentMetadataInputTemplateType1  # noqa: PLC0415
        from ..models.opening_hours import OpeningHours  # noqa: PLC0415

        d = dict(src_dict)

        def _parse_chat_endpoint(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        chat_endpoint = _parse_chat_endpoint(d.pop("chat_endpoint", UNSET))

        def _parse_authorization_header(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        authorization_header = _parse_authorization_header(d.pop("authorization_header", UNSET))

        def _parse_custom_headers(data: object) -> AgentMetadataCustomHeadersType1 | None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                custom_headers_type_1 = AgentMetadataCustomHeadersType1.from_dict(data)

                return custom_headers_type_1
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(AgentMetadataCustomHeadersType1 | None | str | Unset, data)

        custom_headers = _parse_custom_headers(d.pop("custom_headers", UNSET))

        def _parse_custom_data(data: object) -> AgentMetadataCustomDataType1 | None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                custom_data_type_1 = AgentMetadataCustomDataType1.from_dict(data)

                return custom_data_type_1
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(AgentMetadataCustomDataType1 | None | str | Unset, data)

        custom_data = _parse_custom_data(d.pop("custom_data", UNSET))

        def _parse_initialization_endpoint(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        initialization_endpoint = _parse_initialization_endpoint(d.pop("initialization_endpoint", UNSET))

        def _parse_initialization_payload(data: object) -> AgentMetadataInitializationPayloadType1 | None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                initialization_payload_type_1 = AgentMetadataInitializationPayloadType1.from_dict(data)

                return initialization_payload_type_1
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(AgentMetadataInitializationPayloadType1 | None | str | Unset, data)

        initialization_payload = _parse_initialization_payload(d.pop("initialization_payload", UNSET))

        def _parse_input_template(data: object) -> AgentMetadataInputTemplateType1 | None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                input_template_type_1 = AgentMetadataInputTemplateType1.from_dict(data)

                return input_template_type_1
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(AgentMetadataInputTemplateType1 | None | str | Unset, data)

        input_template = _parse_input_template(d.pop("input_template", UNSET))

        def _parse_payload_wrapper(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        payload_wrapper = _parse_payload_wrapper(d.pop("payload_wrapper", UNSET))

        def _parse_response_message_path(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        response_message_path = _parse_response_message_path(d.pop("response_message_path", UNSET))

        def _parse_strip_message_timestamps(data: object) -> bool | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(bool | None | Unset, data)

        strip_message_timestamps = _parse_strip_message_timestamps(d.pop("strip_message_timestamps", UNSET))

        def _parse_response_format(data: object) -> AgentMetadataResponseFormatType0 | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                response_format_type_0 = check_agent_metadata_response_format_type_0(data)

                return response_format_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(AgentMetadataResponseFormatType0 | None | Unset, data)

        response_format = _parse_response_format(d.pop("response_format", UNSET))

        def _parse_send_prompt(data: object) -> bool | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(bool | None | Unset, data)

        send_prompt = _parse_send_prompt(d.pop("send_prompt", UNSET))

        def _parse_timeout_seconds(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        timeout_seconds = _parse_timeout_seconds(d.pop("timeout_seconds", UNSET))

        def _parse_extension(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        extension = _parse_extension(d.pop("extension", UNSET))

        lines = cast(list[str], d.pop("lines", UNSET))

        def _parse_model(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        model = _parse_model(d.pop("model", UNSET))

        fast = d.pop("fast", UNSET)

        _context = d.pop("context", UNSET)
        context: AgentMetadataContext | Unset
        if isinstance(_context, Unset):
            context = UNSET
        else:
            context = AgentMetadataContext.from_dict(_context)

        def _parse_opening_hours(data: object) -> None | OpeningHours | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                opening_hours_type_0 = OpeningHours.from_dict(data)

                return opening_hours_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(None | OpeningHours | Unset, data)

        opening_hours = _parse_opening_hours(d.pop("opening_hours", UNSET))

        def _parse_prompt_version(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        prompt_version = _parse_prompt_version(d.pop("prompt_version", UNSET))

        agent_metadata = cls(
            chat_endpoint=chat_endpoint,
            authorization_header=authorization_header,
            custom_headers=custom_headers,
            custom_data=custom_data,
            initialization_endpoint=initialization_endpoint,
            initialization_payload=initialization_payload,
            input_template=input_template,
            payload_wrapper=payload_wrapper,
            response_message_path=response_message_path,
            strip_message_timestamps=strip_message_timestamps,
            response_format=response_format,
            send_prompt=send_prompt,
            timeout_seconds=timeout_seconds,
            extension=extension,
            lines=lines,
            model=model,
            fast=fast,
            context=context,
            opening_hours=opening_hours,
            prompt_version=prompt_version,
        )

        agent_metadata.additional_properties = d
        return agent_metadata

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
