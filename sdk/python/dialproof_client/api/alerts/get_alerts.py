from http import HTTPStatus
from typing import Any

import httpx

from ... import errors
from ...client import AuthenticatedClient, Client
from ...models.alerts_page_of_alert import AlertsPageOfAlert
from ...models.error import Error
from ...types import UNSET, Response, Unset


def _get_kwargs(
    *,
    open_only: bool | Unset = False,
    agent_id: None | str | Unset = UNSET,
    page_size: int | Unset = 50,
    page_token: str | Unset = "",
) -> dict[str, Any]:

    params: dict[str, Any] = {}

    params["open_only"] = open_only

    json_agent_id: None | str | Unset
    if isinstance(agent_id, Unset):
        json_agent_id = UNSET
    else:
        json_agent_id = agent_id
    params["agent_id"] = json_agent_id

    params["page_size"] = page_size

    params["page_token"] = page_token

    params = {k: v for k, v in params.items() if v is not UNSET and v is not None}

    _kwargs: dict[str, Any] = {
        "method": "get",
        "url": "/alerts",
        "params": params,
    }

    return _kwargs


def _parse_response(
    *, client: AuthenticatedClient | Client, response: httpx.Response
) -> AlertsPageOfAlert | Error | None:
    if response.status_code == 200:
        response_200 = AlertsPageOfAlert.from_dict(response.json())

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
) -> Response[AlertsPageOfAlert | Error]:
    return Response(
        status_code=HTTPStatus(response.status_code),
        content=response.content,
        headers=response.headers,
        parsed=_parse_response(client=client, response=response),
    )


def sync_detailed(
    *,
    client: AuthenticatedClient | Client,
    open_only: bool | Unset = False,
    agent_id: None | str | Unset = UNSET,
    page_size: int | Unset = 50,
    page_token: str | Unset = "",
) -> Response[AlertsPageOfAlert | Error]:
    """List alerts, newest first

    Args:
        open_only (bool | Unset):  Default: False.
        agent_id (None | str | Unset):
        page_size (int | Unset):  Default: 50.
        page_token (str | Unset):  Default: ''.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[AlertsPageOfAlert | Error]
    """

    kwargs = _get_kwargs(
        open_only=open_only,
        agent_id=agent_id,
        page_size=page_size,
        page_token=page_token,
    )

    response = client.get_httpx_client().request(
        **kwargs,
    )

    return _build_response(client=client, response=response)


def sync(
    *,
    client: AuthenticatedClient | Client,
    open_only: bool | Unset = False,
    agent_id: None | str | Unset = UNSET,
    page_size: int | Unset = 50,
    page_token: str | Unset = "",
) -> AlertsPageOfAlert | Error | None:
    """List alerts, newest first

    Args:
        open_only (bool | Unset):  Default: False.
        agent_id (None | str | Unset):
        page_size (int | Unset):  Default: 50.
        page_token (str | Unset):  Default: ''.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        AlertsPageOfAlert | Error
    """

    return sync_detailed(
        client=client,
        open_only=open_only,
        agent_id=agent_id,
        page_size=page_size,
        page_token=page_token,
    ).parsed


async def asyncio_detailed(
    *,
    client: AuthenticatedClient | Client,
    open_only: bool | Unset = False,
    agent_id: None | str | Unset = UNSET,
    page_size: int | Unset = 50,
    page_token: str | Unset = "",
) -> Response[AlertsPageOfAlert | Error]:
    """List alerts, newest first

    Args:
        open_only (bool | Unset):  Default: False.
        agent_id (None | str | Unset):
        page_size (int | Unset):  Default: 50.
        page_token (str | Unset):  Default: ''.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[AlertsPageOfAlert | Error]
    """

    kwargs = _get_kwargs(
        open_only=open_only,
        agent_id=agent_id,
        page_size=page_size,
        page_token=page_token,
    )

    response = await client.get_async_httpx_client().request(**kwargs)

    return _build_response(client=client, response=response)


async def asyncio(
    *,
    client: AuthenticatedClient | Client,
    open_only: bool | Unset = False,
    agent_id: None | str | Unset = UNSET,
    page_size: int | Unset = 50,
    page_token: str | Unset = "",
) -> AlertsPageOfAlert | Error | None:
    """List alerts, newest first

    Args:
        open_only (bool | Unset):  Default: False.
        agent_id (None | str | Unset):
        page_size (int | Unset):  Default: 50.
        page_token (str | Unset):  Default: ''.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        AlertsPageOfAlert | Error
    """

    return (
        await asyncio_detailed(
            client=client,
            open_only=open_only,
            agent_id=agent_id,
            page_size=page_size,
            page_token=page_token,
        )
    ).parsed
