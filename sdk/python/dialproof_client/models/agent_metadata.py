from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.agent_metadata_audio_encoding_type_0 import (
    AgentMetadataAudioEncodingType0,
    check_agent_metadata_audio_encoding_type_0,
)
from ..models.agent_metadata_connection_mode_type_0 import (
    AgentMetadataConnectionModeType0,
    check_agent_metadata_connection_mode_type_0,
)
from ..models.agent_metadata_http_method_type_0 import (
    AgentMetadataHttpMethodType0,
    check_agent_metadata_http_method_type_0,
)
from ..models.agent_metadata_receive_audio_channels_type_0 import (
    AgentMetadataReceiveAudioChannelsType0,
    check_agent_metadata_receive_audio_channels_type_0,
)
from ..models.agent_metadata_receive_sample_rate_hertz_type_0 import (
    AgentMetadataReceiveSampleRateHertzType0,
    check_agent_metadata_receive_sample_rate_hertz_type_0,
)
from ..models.agent_metadata_response_format_type_0 import (
    AgentMetadataResponseFormatType0,
    check_agent_metadata_response_format_type_0,
)
from ..models.agent_metadata_send_sample_rate_hertz_type_0 import (
    AgentMetadataSendSampleRateHertzType0,
    check_agent_metadata_send_sample_rate_hertz_type_0,
)
from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.agent_metadata_context import AgentMetadataContext
    from ..models.agent_metadata_custom_data_type_1 import AgentMetadataCustomDataType1
    from ..models.agent_metadata_custom_headers_type_1 import AgentMetadataCustomHeadersType1
    from ..models.agent_metadata_http_headers_type_1 import AgentMetadataHttpHeadersType1
    from ..models.agent_metadata_http_request_body_type_1 import AgentMetadataHttpRequestBodyType1
    from ..models.agent_metadata_initialization_json_type_1 import AgentMetadataInitializationJsonType1
    from ..models.agent_metadata_initialization_payload_type_1 import AgentMetadataInitializationPayloadType1
    from ..models.agent_metadata_input_template_type_1 import AgentMetadataInputTemplateType1
    from ..models.agent_metadata_pre_call_webhook_headers_type_1 import AgentMetadataPreCallWebhookHeadersType1
    from ..models.opening_hours import OpeningHours


T = TypeVar("T", bound="AgentMetadata")


@_attrs_define
class AgentMetadata:
    """
    Attributes:
        authorization_header (None | str | Unset):
        custom_headers (AgentMetadataCustomHeadersType1 | None | str | Unset):
        endpoint (None | str | Unset):
        initialization_json (AgentMetadataInitializationJsonType1 | None | str | Unset):
        connection_mode (AgentMetadataConnectionModeType0 | None | Unset):
        http_url (None | str | Unset):
        http_method (AgentMetadataHttpMethodType0 | None | Unset):
        http_headers (AgentMetadataHttpHeadersType1 | None | str | Unset):
        http_request_body (AgentMetadataHttpRequestBodyType1 | None | str | Unset):
        websocket_url_response_path (None | str | Unset):
        handshake_ready_message_type (None | str | Unset):
        handshake_requires_session_id (bool | None | Unset):
        handshake_timeout_seconds (float | None | Unset):
        send_audio_template (None | str | Unset):
        send_media_template (None | str | Unset):
        send_dtmf_template (None | str | Unset):
        message_type_path (None | str | Unset):
        audio_message_type_value (None | str | Unset):
        audio_data_path (None | str | Unset):
        audio_encoding (AgentMetadataAudioEncodingType0 | None | Unset):
        send_sample_rate_hertz (AgentMetadataSendSampleRateHertzType0 | None | Unset):
        receive_sample_rate_hertz (AgentMetadataReceiveSampleRateHertzType0 | None | Unset):
        receive_audio_channels (AgentMetadataReceiveAudioChannelsType0 | None | Unset):
        chat_endpoint (None | str | Unset):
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
        pre_call_webhook_url (None | str | Unset):
        pre_call_webhook_headers (AgentMetadataPreCallWebhookHeadersType1 | None | str | Unset):
        trace_wait_seconds (float | None | Unset):
    """

    authorization_header: None | str | Unset = UNSET
    custom_headers: AgentMetadataCustomHeadersType1 | None | str | Unset = UNSET
    endpoint: None | str | Unset = UNSET
    initialization_json: AgentMetadataInitializationJsonType1 | None | str | Unset = UNSET
    connection_mode: AgentMetadataConnectionModeType0 | None | Unset = UNSET
    http_url: None | str | Unset = UNSET
    http_method: AgentMetadataHttpMethodType0 | None | Unset = UNSET
    http_headers: AgentMetadataHttpHeadersType1 | None | str | Unset = UNSET
    http_request_body: AgentMetadataHttpRequestBodyType1 | None | str | Unset = UNSET
    websocket_url_response_path: None | str | Unset = UNSET
    handshake_ready_message_type: None | str | Unset = UNSET
    handshake_requires_session_id: bool | None | Unset = UNSET
    handshake_timeout_seconds: float | None | Unset = UNSET
    send_audio_template: None | str | Unset = UNSET
    send_media_template: None | str | Unset = UNSET
    send_dtmf_template: None | str | Unset = UNSET
    message_type_path: None | str | Unset = UNSET
    audio_message_type_value: None | str | Unset = UNSET
    audio_data_path: None | str | Unset = UNSET
    audio_encoding: AgentMetadataAudioEncodingType0 | None | Unset = UNSET
    send_sample_rate_hertz: AgentMetadataSendSampleRateHertzType0 | None | Unset = UNSET
    receive_sample_rate_hertz: AgentMetadataReceiveSampleRateHertzType0 | None | Unset = UNSET
    receive_audio_channels: AgentMetadataReceiveAudioChannelsType0 | None | Unset = UNSET
    chat_endpoint: None | str | Unset = UNSET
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
    pre_call_webhook_url: None | str | Unset = UNSET
    pre_call_webhook_headers: AgentMetadataPreCallWebhookHeadersType1 | None | str | Unset = UNSET
    trace_wait_seconds: float | None | Unset = UNSET
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        from ..models.agent_metadata_custom_data_type_1 import AgentMetadataCustomDataType1  # noqa: PLC0415
        from ..models.agent_metadata_custom_headers_type_1 import AgentMetadataCustomHeadersType1  # noqa: PLC0415
        from ..models.agent_metadata_http_headers_type_1 import AgentMetadataHttpHeadersType1  # noqa: PLC0415
        from ..models.agent_metadata_http_request_body_type_1 import AgentMetadataHttpRequestBodyType1  # noqa: PLC0415
        from ..models.agent_metadata_initialization_json_type_1 import AgentMetadataInitializationJsonType1  # noqa: PLC0415
        from ..models.agent_metadata_initialization_payload_type_1 import AgentMetadataInitializationPayloadType1  # noqa: PLC0415
        from ..models.agent_metadata_input_template_type_1 import AgentMetadataInputTemplateType1  # noqa: PLC0415
        from ..models.agent_metadata_pre_call_webhook_headers_type_1 import AgentMetadataPreCallWebhookHeadersType1  # noqa: PLC0415
        from ..models.opening_hours import OpeningHours  # noqa: PLC0415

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

        endpoint: None | str | Unset
        if isinstance(self.endpoint, Unset):
            endpoint = UNSET
        else:
            endpoint = self.endpoint

        initialization_json: dict[str, Any] | None | str | Unset
        if isinstance(self.initialization_json, Unset):
            initialization_json = UNSET
        elif isinstance(self.initialization_json, AgentMetadataInitializationJsonType1):
            initialization_json = self.initialization_json.to_dict()
        else:
            initialization_json = self.initialization_json

        connection_mode: None | str | Unset
        if isinstance(self.connection_mode, Unset):
            connection_mode = UNSET
        elif isinstance(self.connection_mode, str):
            connection_mode = self.connection_mode
        else:
            connection_mode = self.connection_mode

        http_url: None | str | Unset
        if isinstance(self.http_url, Unset):
            http_url = UNSET
        else:
            http_url = self.http_url

        http_method: None | str | Unset
        if isinstance(self.http_method, Unset):
            http_method = UNSET
        elif isinstance(self.http_method, str):
            http_method = self.http_method
        else:
            http_method = self.http_method

        http_headers: dict[str, Any] | None | str | Unset
        if isinstance(self.http_headers, Unset):
            http_headers = UNSET
        elif isinstance(self.http_headers, AgentMetadataHttpHeadersType1):
            http_headers = self.http_headers.to_dict()
        else:
            http_headers = self.http_headers

        http_request_body: dict[str, Any] | None | str | Unset
        if isinstance(self.http_request_body, Unset):
            http_request_body = UNSET
        elif isinstance(self.http_request_body, AgentMetadataHttpRequestBodyType1):
            http_request_body = self.http_request_body.to_dict()
        else:
            http_request_body = self.http_request_body

        websocket_url_response_path: None | str | Unset
        if isinstance(self.websocket_url_response_path, Unset):
            websocket_url_response_path = UNSET
        else:
            websocket_url_response_path = self.websocket_url_response_path

        handshake_ready_message_type: None | str | Unset
        if isinstance(self.handshake_ready_message_type, Unset):
            handshake_ready_message_type = UNSET
        else:
            handshake_ready_message_type = self.handshake_ready_message_type

        handshake_requires_session_id: bool | None | Unset
        if isinstance(self.handshake_requires_session_id, Unset):
            handshake_requires_session_id = UNSET
        else:
            handshake_requires_session_id = self.handshake_requires_session_id

        handshake_timeout_seconds: float | None | Unset
        if isinstance(self.handshake_timeout_seconds, Unset):
            handshake_timeout_seconds = UNSET
        else:
            handshake_timeout_seconds = self.handshake_timeout_seconds

        send_audio_template: None | str | Unset
        if isinstance(self.send_audio_template, Unset):
            send_audio_template = UNSET
        else:
            send_audio_template = self.send_audio_template

        send_media_template: None | str | Unset
        if isinstance(self.send_media_template, Unset):
            send_media_template = UNSET
        else:
            send_media_template = self.send_media_template

        send_dtmf_template: None | str | Unset
        if isinstance(self.send_dtmf_template, Unset):
            send_dtmf_template = UNSET
        else:
            send_dtmf_template = self.send_dtmf_template

        message_type_path: None | str | Unset
        if isinstance(self.message_type_path, Unset):
            message_type_path = UNSET
        else:
            message_type_path = self.message_type_path

        audio_message_type_value: None | str | Unset
        if isinstance(self.audio_message_type_value, Unset):
            audio_message_type_value = UNSET
        else:
            audio_message_type_value = self.audio_message_type_value

        audio_data_path: None | str | Unset
        if isinstance(self.audio_data_path, Unset):
            audio_data_path = UNSET
        else:
            audio_data_path = self.audio_data_path

        audio_encoding: None | str | Unset
        if isinstance(self.audio_encoding, Unset):
            audio_encoding = UNSET
        elif isinstance(self.audio_encoding, str):
            audio_encoding = self.audio_encoding
        else:
            audio_encoding = self.audio_encoding

        send_sample_rate_hertz: int | None | Unset
        if isinstance(self.send_sample_rate_hertz, Unset):
            send_sample_rate_hertz = UNSET
        elif isinstance(self.send_sample_rate_hertz, int):
            send_sample_rate_hertz = self.send_sample_rate_hertz
        else:
            send_sample_rate_hertz = self.send_sample_rate_hertz

        receive_sample_rate_hertz: int | None | Unset
        if isinstance(self.receive_sample_rate_hertz, Unset):
            receive_sample_rate_hertz = UNSET
        elif isinstance(self.receive_sample_rate_hertz, int):
            receive_sample_rate_hertz = self.receive_sample_rate_hertz
        else:
            receive_sample_rate_hertz = self.receive_sample_rate_hertz

        receive_audio_channels: int | None | Unset
        if isinstance(self.receive_audio_channels, Unset):
            receive_audio_channels = UNSET
        elif isinstance(self.receive_audio_channels, int):
            receive_audio_channels = self.receive_audio_channels
        else:
            receive_audio_channels = self.receive_audio_channels

        chat_endpoint: None | str | Unset
        if isinstance(self.chat_endpoint, Unset):
            chat_endpoint = UNSET
        else:
            chat_endpoint = self.chat_endpoint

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

        pre_call_webhook_url: None | str | Unset
        if isinstance(self.pre_call_webhook_url, Unset):
            pre_call_webhook_url = UNSET
        else:
            pre_call_webhook_url = self.pre_call_webhook_url

        pre_call_webhook_headers: dict[str, Any] | None | str | Unset
        if isinstance(self.pre_call_webhook_headers, Unset):
            pre_call_webhook_headers = UNSET
        elif isinstance(self.pre_call_webhook_headers, AgentMetadataPreCallWebhookHeadersType1):
            pre_call_webhook_headers = self.pre_call_webhook_headers.to_dict()
        else:
            pre_call_webhook_headers = self.pre_call_webhook_headers

        trace_wait_seconds: float | None | Unset
        if isinstance(self.trace_wait_seconds, Unset):
            trace_wait_seconds = UNSET
        else:
            trace_wait_seconds = self.trace_wait_seconds

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update({})
        if authorization_header is not UNSET:
            field_dict["authorization_header"] = authorization_header
        if custom_headers is not UNSET:
            field_dict["custom_headers"] = custom_headers
        if endpoint is not UNSET:
            field_dict["endpoint"] = endpoint
        if initialization_json is not UNSET:
            field_dict["initialization_json"] = initialization_json
        if connection_mode is not UNSET:
            field_dict["connection_mode"] = connection_mode
        if http_url is not UNSET:
            field_dict["http_url"] = http_url
        if http_method is not UNSET:
            field_dict["http_method"] = http_method
        if http_headers is not UNSET:
            field_dict["http_headers"] = http_headers
        if http_request_body is not UNSET:
            field_dict["http_request_body"] = http_request_body
        if websocket_url_response_path is not UNSET:
            field_dict["websocket_url_response_path"] = websocket_url_response_path
        if handshake_ready_message_type is not UNSET:
            field_dict["handshake_ready_message_type"] = handshake_ready_message_type
        if handshake_requires_session_id is not UNSET:
            field_dict["handshake_requires_session_id"] = handshake_requires_session_id
        if handshake_timeout_seconds is not UNSET:
            field_dict["handshake_timeout_seconds"] = handshake_timeout_seconds
        if send_audio_template is not UNSET:
            field_dict["send_audio_template"] = send_audio_template
        if send_media_template is not UNSET:
            field_dict["send_media_template"] = send_media_template
        if send_dtmf_template is not UNSET:
            field_dict["send_dtmf_template"] = send_dtmf_template
        if message_type_path is not UNSET:
            field_dict["message_type_path"] = message_type_path
        if audio_message_type_value is not UNSET:
            field_dict["audio_message_type_value"] = audio_message_type_value
        if audio_data_path is not UNSET:
            field_dict["audio_data_path"] = audio_data_path
        if audio_encoding is not UNSET:
            field_dict["audio_encoding"] = audio_encoding
        if send_sample_rate_hertz is not UNSET:
            field_dict["send_sample_rate_hertz"] = send_sample_rate_hertz
        if receive_sample_rate_hertz is not UNSET:
            field_dict["receive_sample_rate_hertz"] = receive_sample_rate_hertz
        if receive_audio_channels is not UNSET:
            field_dict["receive_audio_channels"] = receive_audio_channels
        if chat_endpoint is not UNSET:
            field_dict["chat_endpoint"] = chat_endpoint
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
        if pre_call_webhook_url is not UNSET:
            field_dict["pre_call_webhook_url"] = pre_call_webhook_url
        if pre_call_webhook_headers is not UNSET:
            field_dict["pre_call_webhook_headers"] = pre_call_webhook_headers
        if trace_wait_seconds is not UNSET:
            field_dict["trace_wait_seconds"] = trace_wait_seconds

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.agent_metadata_context import AgentMetadataContext  # noqa: PLC0415
        from ..models.agent_metadata_custom_data_type_1 import AgentMetadataCustomDataType1  # noqa: PLC0415
        from ..models.agent_metadata_custom_headers_type_1 import AgentMetadataCustomHeadersType1  # noqa: PLC0415
        from ..models.agent_metadata_http_headers_type_1 import AgentMetadataHttpHeadersType1  # noqa: PLC0415
        from ..models.agent_metadata_http_request_body_type_1 import AgentMetadataHttpRequestBodyType1  # noqa: PLC0415
        from ..models.agent_metadata_initialization_json_type_1 import AgentMetadataInitializationJsonType1  # noqa: PLC0415
        from ..models.agent_metadata_initialization_payload_type_1 import AgentMetadataInitializationPayloadType1  # noqa: PLC0415
        from ..models.agent_metadata_input_template_type_1 import AgentMetadataInputTemplateType1  # noqa: PLC0415
        from ..models.agent_metadata_pre_call_webhook_headers_type_1 import AgentMetadataPreCallWebhookHeadersType1  # noqa: PLC0415
        from ..models.opening_hours import OpeningHours  # noqa: PLC0415

        d = dict(src_dict)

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

        def _parse_endpoint(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        endpoint = _parse_endpoint(d.pop("endpoint", UNSET))

        def _parse_initialization_json(data: object) -> AgentMetadataInitializationJsonType1 | None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                initialization_json_type_1 = AgentMetadataInitializationJsonType1.from_dict(data)

                return initialization_json_type_1
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(AgentMetadataInitializationJsonType1 | None | str | Unset, data)

        initialization_json = _parse_initialization_json(d.pop("initialization_json", UNSET))

        def _parse_connection_mode(data: object) -> AgentMetadataConnectionModeType0 | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                connection_mode_type_0 = check_agent_metadata_connection_mode_type_0(data)

                return connection_mode_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(AgentMetadataConnectionModeType0 | None | Unset, data)

        connection_mode = _parse_connection_mode(d.pop("connection_mode", UNSET))

        def _parse_http_url(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        http_url = _parse_http_url(d.pop("http_url", UNSET))

        def _parse_http_method(data: object) -> AgentMetadataHttpMethodType0 | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                http_method_type_0 = check_agent_metadata_http_method_type_0(data)

                return http_method_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(AgentMetadataHttpMethodType0 | None | Unset, data)

        http_method = _parse_http_method(d.pop("http_method", UNSET))

        def _parse_http_headers(data: object) -> AgentMetadataHttpHeadersType1 | None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                http_headers_type_1 = AgentMetadataHttpHeadersType1.from_dict(data)

                return http_headers_type_1
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(AgentMetadataHttpHeadersType1 | None | str | Unset, data)

        http_headers = _parse_http_headers(d.pop("http_headers", UNSET))

        def _parse_http_request_body(data: object) -> AgentMetadataHttpRequestBodyType1 | None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                http_request_body_type_1 = AgentMetadataHttpRequestBodyType1.from_dict(data)

                return http_request_body_type_1
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(AgentMetadataHttpRequestBodyType1 | None | str | Unset, data)

        http_request_body = _parse_http_request_body(d.pop("http_request_body", UNSET))

        def _parse_websocket_url_response_path(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        websocket_url_response_path = _parse_websocket_url_response_path(d.pop("websocket_url_response_path", UNSET))

        def _parse_handshake_ready_message_type(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        handshake_ready_message_type = _parse_handshake_ready_message_type(d.pop("handshake_ready_message_type", UNSET))

        def _parse_handshake_requires_session_id(data: object) -> bool | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(bool | None | Unset, data)

        handshake_requires_session_id = _parse_handshake_requires_session_id(
            d.pop("handshake_requires_session_id", UNSET)
        )

        def _parse_handshake_timeout_seconds(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        handshake_timeout_seconds = _parse_handshake_timeout_seconds(d.pop("handshake_timeout_seconds", UNSET))

        def _parse_send_audio_template(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        send_audio_template = _parse_send_audio_template(d.pop("send_audio_template", UNSET))

        def _parse_send_media_template(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        send_media_template = _parse_send_media_template(d.pop("send_media_template", UNSET))

        def _parse_send_dtmf_template(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        send_dtmf_template = _parse_send_dtmf_template(d.pop("send_dtmf_template", UNSET))

        def _parse_message_type_path(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        message_type_path = _parse_message_type_path(d.pop("message_type_path", UNSET))

        def _parse_audio_message_type_value(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        audio_message_type_value = _parse_audio_message_type_value(d.pop("audio_message_type_value", UNSET))

        def _parse_audio_data_path(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        audio_data_path = _parse_audio_data_path(d.pop("audio_data_path", UNSET))

        def _parse_audio_encoding(data: object) -> AgentMetadataAudioEncodingType0 | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                audio_encoding_type_0 = check_agent_metadata_audio_encoding_type_0(data)

                return audio_encoding_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(AgentMetadataAudioEncodingType0 | None | Unset, data)

        audio_encoding = _parse_audio_encoding(d.pop("audio_encoding", UNSET))

        def _parse_send_sample_rate_hertz(data: object) -> AgentMetadataSendSampleRateHertzType0 | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, int):
                    raise TypeError()
                send_sample_rate_hertz_type_0 = check_agent_metadata_send_sample_rate_hertz_type_0(data)

                return send_sample_rate_hertz_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(AgentMetadataSendSampleRateHertzType0 | None | Unset, data)

        send_sample_rate_hertz = _parse_send_sample_rate_hertz(d.pop("send_sample_rate_hertz", UNSET))

        def _parse_receive_sample_rate_hertz(data: object) -> AgentMetadataReceiveSampleRateHertzType0 | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, int):
                    raise TypeError()
                receive_sample_rate_hertz_type_0 = check_agent_metadata_receive_sample_rate_hertz_type_0(data)

                return receive_sample_rate_hertz_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(AgentMetadataReceiveSampleRateHertzType0 | None | Unset, data)

        receive_sample_rate_hertz = _parse_receive_sample_rate_hertz(d.pop("receive_sample_rate_hertz", UNSET))

        def _parse_receive_audio_channels(data: object) -> AgentMetadataReceiveAudioChannelsType0 | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, int):
                    raise TypeError()
                receive_audio_channels_type_0 = check_agent_metadata_receive_audio_channels_type_0(data)

                return receive_audio_channels_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(AgentMetadataReceiveAudioChannelsType0 | None | Unset, data)

        receive_audio_channels = _parse_receive_audio_channels(d.pop("receive_audio_channels", UNSET))

        def _parse_chat_endpoint(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        chat_endpoint = _parse_chat_endpoint(d.pop("chat_endpoint", UNSET))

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

        def _parse_pre_call_webhook_url(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        pre_call_webhook_url = _parse_pre_call_webhook_url(d.pop("pre_call_webhook_url", UNSET))

        def _parse_pre_call_webhook_headers(
            data: object,
        ) -> AgentMetadataPreCallWebhookHeadersType1 | None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                pre_call_webhook_headers_type_1 = AgentMetadataPreCallWebhookHeadersType1.from_dict(data)

                return pre_call_webhook_headers_type_1
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(AgentMetadataPreCallWebhookHeadersType1 | None | str | Unset, data)

        pre_call_webhook_headers = _parse_pre_call_webhook_headers(d.pop("pre_call_webhook_headers", UNSET))

        def _parse_trace_wait_seconds(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        trace_wait_seconds = _parse_trace_wait_seconds(d.pop("trace_wait_seconds", UNSET))

        agent_metadata = cls(
            authorization_header=authorization_header,
            custom_headers=custom_headers,
            endpoint=endpoint,
            initialization_json=initialization_json,
            connection_mode=connection_mode,
            http_url=http_url,
            http_method=http_method,
            http_headers=http_headers,
            http_request_body=http_request_body,
            websocket_url_response_path=websocket_url_response_path,
            handshake_ready_message_type=handshake_ready_message_type,
            handshake_requires_session_id=handshake_requires_session_id,
            handshake_timeout_seconds=handshake_timeout_seconds,
            send_audio_template=send_audio_template,
            send_media_template=send_media_template,
            send_dtmf_template=send_dtmf_template,
            message_type_path=message_type_path,
            audio_message_type_value=audio_message_type_value,
            audio_data_path=audio_data_path,
            audio_encoding=audio_encoding,
            send_sample_rate_hertz=send_sample_rate_hertz,
            receive_sample_rate_hertz=receive_sample_rate_hertz,
            receive_audio_channels=receive_audio_channels,
            chat_endpoint=chat_endpoint,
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
            pre_call_webhook_url=pre_call_webhook_url,
            pre_call_webhook_headers=pre_call_webhook_headers,
            trace_wait_seconds=trace_wait_seconds,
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
