from http import HTTPStatus
from typing import Any
from urllib.parse import quote

import httpx

from ... import errors
from ...client import AuthenticatedClient, Client
from ...models.error import Error
from ...models.get_conversations_conversation_id_metrics_view import (
    GetConversationsConversationIdMetricsView,
)
from ...models.metrics_page_of_output import MetricsPageOfOutput
from ...types import UNSET, Response, Unset


def _get_kwargs(
    conversation_id: str,
    *,
    filter_: str | Unset = "",
    order_by: str | Unset = "",
    page_size: int | Unset = 50,
    page_token: str | Unset = "",
    view: GetConversationsConversationIdMetricsView | Unset = "FULL",
    include_superseded: bool | Unset = False,
) -> dict[str, Any]:

    params: dict[str, Any] = {}

    params["filter"] = filter_

    params["order_by"] = order_by

    params["page_size"] = page_size

    params["page_token"] = page_token

    json_view: str | Unset = UNSET
    if not isinstance(view, Unset):
        json_view = view

    params["view"] = json_view

    params["include_superseded"] = include_superseded

    params = {k: v for k, v in params.items() if v is not UNSET and v is not None}

    _kwargs: dict[str, Any] = {
        "method": "get",
        "url": "/conversations/{conversation_id}/metrics".format(
            conversation_id=quote(str(conversation_id), safe=""),
        ),
        "params": params,
    }

    return _kwargs


def _parse_response(
    *, client: AuthenticatedClient | Client, response: httpx.Response
) -> Error | MetricsPageOfOutput | None:
    if response.status_code == 200:
        response_200 = MetricsPageOfOutput.from_dict(response.json())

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
) -> Response[Error | MetricsPageOfOutput]:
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
    filter_: str | Unset = "",
    order_by: str | Unset = "",
    page_size: int | Unset = 50,
    page_token: str | Unset = "",
    view: GetConversationsConversationIdMetricsView | Unset = "FULL",
    include_superseded: bool | Unset = False,
) -> Response[Error | MetricsPageOfOutput]:
    """List its metric outputs

    Args:
        conversation_id (str):
        filter_ (str | Unset):  Default: ''.
        order_by (str | Unset):  Default: ''.
        page_size (int | Unset):  Default: 50.
        page_token (str | Unset):  Default: ''.
        view (GetConversationsConversationIdMetricsView | Unset):  Default: 'FULL'.
        include_superseded (bool | Unset):  Default: False.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[Error | MetricsPageOfOutput]
    """

    kwargs = _get_kwargs(
        conversation_id=conversation_id,
        filter_=filter_,
        order_by=order_by,
        page_size=page_size,
        page_token=page_token,
        view=view,
        include_superseded=include_superseded,
    )

    response = client.get_httpx_client().request(
        **kwargs,
    )

    return _build_response(client=client, response=response)


def sync(
    conversation_id: str,
    *,
    client: AuthenticatedClient | Client,
    filter_: str | Unset = "",
    order_by: str | Unset = "",
    page_size: int | Unset = 50,
    page_token: str | Unset = "",
    view: GetConversationsConversationIdMetricsView | Unset = "FULL",
    include_superseded: bool | Unset = False,
) -> Error | MetricsPageOfOutput | None:
    """List its metric outputs

    Args:
        conversation_id (str):
        filter_ (str | Unset):  Default: ''.
        order_by (str | Unset):  Default: ''.
        page_size (int | Unset):  Default: 50.
        page_token (str | Unset):  Default: ''.
        view (GetConversationsConversationIdMetricsView | Unset):  Default: 'FULL'.
        include_superseded (bool | Unset):  Default: False.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Error | MetricsPageOfOutput
    """

    return sync_detailed(
        conversation_id=conversation_id,
        client=client,
        filter_=filter_,
        order_by=order_by,
        page_size=page_size,
        page_token=page_token,
        view=view,
        include_superseded=include_superseded,
    ).parsed


async def asyncio_detailed(
    conversation_id: str,
    *,
    client: AuthenticatedClient | Client,
    filter_: str | Unset = "",
    order_by: str | Unset = "",
    page_size: int | Unset = 50,
    page_token: str | Unset = "",
    view: GetConversationsConversationIdMetricsView | Unset = "FULL",
    include_superseded: bool | Unset = False,
) -> Response[Error | MetricsPageOfOutput]:
    """List its metric outputs

    Args:
        conversation_id (str):
        filter_ (str | Unset):  Default: ''.
        order_by (str | Unset):  Default: ''.
        page_size (int | Unset):  Default: 50.
        page_token (str | Unset):  Default: ''.
        view (GetConversationsConversationIdMetricsView | Unset):  Default: 'FULL'.
        include_superseded (bool | Unset):  Default: False.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[Error | MetricsPageOfOutput]
    """

    kwargs = _get_kwargs(
        conversation_id=conversation_id,
        filter_=filter_,
        order_by=order_by,
        page_size=page_size,
        page_token=page_token,
        view=view,
        include_superseded=include_superseded,
    )

    response = await client.get_async_httpx_client().request(**kwargs)

    return _build_response(client=client, response=response)


async def asyncio(
    conversation_id: str,
    *,
    client: AuthenticatedClient | Client,
    filter_: str | Unset = "",
    order_by: str | Unset = "",
    page_size: int | Unset = 50,
    page_token: str | Unset = "",
    view: GetConversationsConversationIdMetricsView | Unset = "FULL",
    include_superseded: bool | Unset = False,
) -> Error | MetricsPageOfOutput | None:
    """List its metric outputs

    Args:
        conversation_id (str):
        filter_ (str | Unset):  Default: ''.
        order_by (str | Unset):  Default: ''.
        page_size (int | Unset):  Default: 50.
        page_token (str | Unset):  Default: ''.
        view (GetConversationsConversationIdMetricsView | Unset):  Default: 'FULL'.
        include_superseded (bool | Unset):  Default: False.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Error | MetricsPageOfOutput
    """

    return (
        await asyncio_detailed(
            conversation_id=conversation_id,
            client=client,
            filter_=filter_,
            order_by=order_by,
            page_size=page_size,
            page_token=page_token,
            view=view,
            include_superseded=include_superseded,
        )
    ).parsed
