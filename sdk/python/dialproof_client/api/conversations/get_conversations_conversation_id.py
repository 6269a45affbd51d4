from http import HTTPStatus
from typing import Any
from urllib.parse import quote

import httpx

from ... import errors
from ...client import AuthenticatedClient, Client
from ...models.conversation_reply import ConversationReply
from ...models.error import Error
from ...types import UNSET, Response, Unset


def _get_kwargs(
    conversation_id: str,
    *,
    include_progress: bool | Unset = True,
) -> dict[str, Any]:

    params: dict[str, Any] = {}

    params["include_progress"] = include_progress

    params = {k: v for k, v in params.items() if v is not UNSET and v is not None}

    _kwargs: dict[str, Any] = {
        "method": "get",
        "url": "/conversations/{conversation_id}".format(
            conversation_id=quote(str(conversation_id), safe=""),
        ),
        "params": params,
    }

    return _kwargs


def _parse_response(
    *, client: AuthenticatedClient | Client, response: httpx.Response
) -> ConversationReply | Error | None:
    if response.status_code == 200:
        response_200 = ConversationReply.from_dict(response.json())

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

    if response.status_code == 503:
        response_503 = Error.from_dict(response.json())

        return response_503

    if client.raise_on_unexpected_status:
        raise errors.UnexpectedStatus(response.status_code, response.content)
    else:
        return None


def _build_response(
    *, client: AuthenticatedClient | Client, response: httpx.Response
) -> Response[ConversationReply | Error]:
    return Response(
        status_code=HTTPStatus(response.status_code),
        content=response.content,
        headers=response.headers,
        parsed=_parse_response(client=client, response=response),
    )


def sync_detailed(
    conversation_id: str,
    *,
    client: AuthenticatedClient | Client,
    include_progress: bool | Unset = True,
) -> Response[ConversationReply | Error]:
    """Read a conversation

    Args:
        conversation_id (str):
        include_progress (bool | Unset):  Default: True.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[ConversationReply | Error]
    """

    kwargs = _get_kwargs(
        conversation_id=conversation_id,
        include_progress=include_progress,
    )

    response = client.get_httpx_client().request(
        **kwargs,
    )

    return _build_response(client=client, response=response)


def sync(
    conversation_id: str,
    *,
    client: AuthenticatedClient | Client,
    include_progress: bool | Unset = True,
) -> ConversationReply | Error | None:
    """Read a conversation

    Args:
        conversation_id (str):
        include_progress (bool | Unset):  Default: True.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        ConversationReply | Error
    """

    return sync_detailed(
        conversation_id=conversation_id,
        client=client,
        include_progress=include_progress,
    ).parsed


async def asyncio_detailed(
    conversation_id: str,
    *,
    client: AuthenticatedClient | Client,
    include_progress: bool | Unset = True,
) -> Response[ConversationReply | Error]:
    """Read a conversation

    Args:
        conversation_id (str):
        include_progress (bool | Unset):  Default: True.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[ConversationReply | Error]
    """

    kwargs = _get_kwargs(
        conversation_id=conversation_id,
        include_progress=include_progress,
    )

    response = await client.get_async_httpx_client().request(**kwargs)

    return _build_response(client=client, response=response)


async def asyncio(
    conversation_id: str,
    *,
    client: AuthenticatedClient | Client,
    include_progress: bool | Unset = True,
) -> ConversationReply | Error | None:
    """Read a conversation

    Args:
        conversation_id (str):
        include_progress (bool | Unset):  Default: True.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        ConversationReply | Error
    """

    return (
        await asyncio_detailed(
            conversation_id=conversation_id,
            client=client,
            include_progress=include_progress,
        )
    ).parsed
