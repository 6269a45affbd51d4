from http import HTTPStatus
from typing import Any

import httpx

from ... import errors
from ...client import AuthenticatedClient, Client
from ...models.error import Error
from ...models.ingested import Ingested
from ...models.post_traces_json_body import PostTracesJsonBody
from ...types import UNSET, File, Response, Unset


def _get_kwargs(
    *,
    body: File | PostTracesJsonBody | Unset = UNSET,
    x_simulation_id: str | Unset = UNSET,
    x_conversation_id: str | Unset = UNSET,
) -> dict[str, Any]:
    headers: dict[str, Any] = {}
    if not isinstance(x_simulation_id, Unset):
        headers["X-Simulation-Id"] = x_simulation_id

    if not isinstance(x_conversation_id, Unset):
        headers["X-Conversation-Id"] = x_conversation_id

    _kwargs: dict[str, Any] = {
        "method": "post",
        "url": "/traces",
    }

    if isinstance(body, File):
        _kwargs["content"] = body.payload
        headers["Content-Type"] = "application/x-protobuf"
    if isinstance(body, PostTracesJsonBody):
        _kwargs["json"] = body.to_dict()

        headers["Content-Type"] = "application/json"

    _kwargs["headers"] = headers
    return _kwargs


def _parse_response(*, client: AuthenticatedClient | Client, response: httpx.Response) -> Error | Ingested | None:
    if response.status_code == 200:
        response_200 = Ingested.from_dict(response.json())

        return response_200

    if response.status_code == 400:
        response_400 = Error.from_dict(response.json())

        return response_400

    if response.status_code == 401:
        response_401 = Error.from_dict(response.json())

        return response_401

    if response.status_code == 403:
        response_403 = Error.from_dict(response.json())

        return response_403

    if response.status_code == 404:
        response_404 = Error.from_dict(response.json())

        return response_404

    if response.status_code == 409:
        response_409 = Error.from_dict(response.json())

        return response_409

    if response.status_code == 413:
        response_413 = Error.from_dict(response.json())

        return response_413

    if response.status_code == 503:
        response_503 = Error.from_dict(response.json())

        return response_503

    if client.raise_on_unexpected_status:
        raise errors.UnexpectedStatus(response.status_code, response.content)
    else:
        return None


def _build_response(*, client: AuthenticatedClient | Client, response: httpx.Response) -> Response[Error | Ingested]:
    return Response(
        status_code=HTTPStatus(response.status_code),
        content=response.content,
        headers=response.headers,
        parsed=_parse_response(client=client, response=response),
    )


def sync_detailed(
    *,
    client: AuthenticatedClient | Client,
    body: File | PostTracesJsonBody | Unset = UNSET,
    x_simulation_id: str | Unset = UNSET,
    x_conversation_id: str | Unset = UNSET,
) -> Response[Error | Ingested]:
    """Add an OTLP export, in protobuf or JSON, to the call that one of the headers names

    Args:
        x_simulation_id (str | Unset):
        x_conversation_id (str | Unset):
        body (File):
        body (PostTracesJsonBody):

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[Error | Ingested]
    """

    kwargs = _get_kwargs(
        body=body,
        x_simulation_id=x_simulation_id,
        x_conversation_id=x_conversation_id,
    )

    response = client.get_httpx_client().request(
        **kwargs,
    )

    return _build_response(client=client, response=response)


def sync(
    *,
    client: AuthenticatedClient | Client,
    body: File | PostTracesJsonBody | Unset = UNSET,
    x_simulation_id: str | Unset = UNSET,
    x_conversation_id: str | Unset = UNSET,
) -> Error | Ingested | None:
    """Add an OTLP export, in protobuf or JSON, to the call that one of the headers names

    Args:
        x_simulation_id (str | Unset):
        x_conversation_id (str | Unset):
        body (File):
        body (PostTracesJsonBody):

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Error | Ingested
    """

    return sync_detailed(
        client=client,
        body=body,
        x_simulation_id=x_simulation_id,
        x_conversation_id=x_conversation_id,
    ).parsed


async def asyncio_detailed(
    *,
    client: AuthenticatedClient | Client,
    body: File | PostTracesJsonBody | Unset = UNSET,
    x_simulation_id: str | Unset = UNSET,
    x_conversation_id: str | Unset = UNSET,
) -> Response[Error | Ingested]:
    """Add an OTLP export, in protobuf or JSON, to the call that one of the headers names

    Args:
        x_simulation_id (str | Unset):
        x_conversation_id (str | Unset):
        body (File):
        body (PostTracesJsonBody):

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[Error | Ingested]
    """

    kwargs = _get_kwargs(
        body=body,
        x_simulation_id=x_simulation_id,
        x_conversation_id=x_conversation_id,
    )

    response = await client.get_async_httpx_client().request(**kwargs)

    return _build_response(client=client, response=response)


async def asyncio(
    *,
    client: AuthenticatedClient | Client,
    body: File | PostTracesJsonBody | Unset = UNSET,
    x_simulation_id: str | Unset = UNSET,
    x_conversation_id: str | Unset = UNSET,
) -> Error | Ingested | None:
    """Add an OTLP export, in protobuf or JSON, to the call that one of the headers names

    Args:
        x_simulation_id (str | Unset):
        x_conversation_id (str | Unset):
        body (File):
        body (PostTracesJsonBody):

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Error | Ingested
    """

    return (
        await asyncio_detailed(
            client=client,
            body=body,
            x_simulation_id=x_simulation_id,
            x_conversation_id=x_conversation_id,
        )
    ).parsed
