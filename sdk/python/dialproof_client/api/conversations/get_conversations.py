from http import HTTPStatus
from typing import Any, Literal

import httpx

from ... import errors
from ...client import AuthenticatedClient, Client
from ...models.conversations_page_of_conversation_resource import ConversationsPageOfConversationResource
from ...models.error import Error
from ...models.get_conversations_consistency import GetConversationsConsistency
from ...types import UNSET, Response, Unset


def _get_kwargs(
    *,
    filter_: str | Unset = "",
    order_by: str | Unset = "",
    page_size: int | Unset = 50,
    page_token: str | Unset = "",
    include: Literal["metric_values"] | None | Unset = UNSET,
    consistency: GetConversationsConsistency | Unset = "strong",
) -> dict[str, Any]:

    params: dict[str, Any] = {}

    params["filter"] = filter_

    params["order_by"] = order_by

    params["page_size"] = page_size

    params["page_token"] = page_token

    json_include: Literal["metric_values"] | None | Unset
    if isinstance(include, Unset):
        json_include = UNSET
    else:
        json_include = include
    params["include"] = json_include

    json_consistency: str | Unset = UNSET
    if not isinstance(consistency, Unset):
        json_consistency = consistency

    params["consistency"] = json_consistency

    params = {k: v for k, v in params.items() if v is not UNSET and v is not None}

    _kwargs: dict[str, Any] = {
        "method": "get",
        "url": "/conversations",
        "params": params,
    }

    return _kwargs


def _parse_response(
    *, client: AuthenticatedClient | Client, response: httpx.Response
) -> ConversationsPageOfConversationResource | Error | None:
    if response.status_code == 200:
        response_200 = ConversationsPageOfConversationResource.from_dict(response.json())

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
) -> Response[ConversationsPageOfConversationResource | Error]:
    return Response(
        status_code=HTTPStatus(response.status_code),
        content=response.content,
        headers=response.headers,
        parsed=_parse_response(client=client, response=response),
    )


def sync_detailed(
    *,
    client: AuthenticatedClient | Client,
    filter_: str | Unset = "",
    order_by: str | Unset = "",
    page_size: int | Unset = 50,
    page_token: str | Unset = "",
    include: Literal["metric_values"] | None | Unset = UNSET,
    consistency: GetConversationsConsistency | Unset = "strong",
) -> Response[ConversationsPageOfConversationResource | Error]:
    """List conversations

    Args:
        filter_ (str | Unset):  Default: ''.
        order_by (str | Unset):  Default: ''.
        page_size (int | Unset):  Default: 50.
        page_token (str | Unset):  Default: ''.
        include (Literal['metric_values'] | None | Unset):
        consistency (GetConversationsConsistency | Unset):  Default: 'strong'.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[ConversationsPageOfConversationResource | Error]
    """

    kwargs = _get_kwargs(
        filter_=filter_,
        order_by=order_by,
        page_size=page_size,
        page_token=page_token,
        include=include,
        consistency=consistency,
    )

    response = client.get_httpx_client().request(
        **kwargs,
    )

    return _build_response(client=client, response=response)


def sync(
    *,
    client: AuthenticatedClient | Client,
    filter_: str | Unset = "",
    order_by: str | Unset = "",
    page_size: int | Unset = 50,
    page_token: str | Unset = "",
    include: Literal["metric_values"] | None | Unset = UNSET,
    consistency: GetConversationsConsistency | Unset = "strong",
) -> ConversationsPageOfConversationResource | Error | None:
    """List conversations

    Args:
        filter_ (str | Unset):  Default: ''.
        order_by (str | Unset):  Default: ''.
        page_size (int | Unset):  Default: 50.
        page_token (str | Unset):  Default: ''.
        include (Literal['metric_values'] | None | Unset):
        consistency (GetConversationsConsistency | Unset):  Default: 'strong'.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        ConversationsPageOfConversationResource | Error
    """

    return sync_detailed(
        client=client,
        filter_=filter_,
        order_by=order_by,
        page_size=page_size,
        page_token=page_token,
        include=include,
        consistency=consistency,
    ).parsed


async def asyncio_detailed(
    *,
    client: AuthenticatedClient | Client,
    filter_: str | Unset = "",
    order_by: str | Unset = "",
    page_size: int | Unset = 50,
    page_token: str | Unset = "",
    include: Literal["metric_values"] | None | Unset = UNSET,
    consistency: GetConversationsConsistency | Unset = "strong",
) -> Response[ConversationsPageOfConversationResource | Error]:
    """List conversations

    Args:
        filter_ (str | Unset):  Default: ''.
        order_by (str | Unset):  Default: ''.
        page_size (int | Unset):  Default: 50.
        page_token (str | Unset):  Default: ''.
        include (Literal['metric_values'] | None | Unset):
        consistency (GetConversationsConsistency | Unset):  Default: 'strong'.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[ConversationsPageOfConversationResource | Error]
    """

    kwargs = _get_kwargs(
        filter_=filter_,
        order_by=order_by,
        page_size=page_size,
        page_token=page_token,
        include=include,
        consistency=consistency,
    )

    response = await client.get_async_httpx_client().request(**kwargs)

    return _build_response(client=client, response=response)


async def asyncio(
    *,
    client: AuthenticatedClient | Client,
    filter_: str | Unset = "",
    order_by: str | Unset = "",
    page_size: int | Unset = 50,
    page_token: str | Unset = "",
    include: Literal["metric_values"] | None | Unset = UNSET,
    consistency: GetConversationsConsistency | Unset = "strong",
) -> ConversationsPageOfConversationResource | Error | None:
    """List conversations

    Args:
        filter_ (str | Unset):  Default: ''.
        order_by (str | Unset):  Default: ''.
        page_size (int | Unset):  Default: 50.
        page_token (str | Unset):  Default: ''.
        include (Literal['metric_values'] | None | Unset):
        consistency (GetConversationsConsistency | Unset):  Default: 'strong'.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        ConversationsPageOfConversationResource | Error
    """

    return (
        await asyncio_detailed(
            client=client,
            filter_=filter_,
            order_by=order_by,
            page_size=page_size,
            page_token=page_token,
            include=include,
            consistency=consistency,
        )
    ).parsed
