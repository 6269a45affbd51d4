from http import HTTPStatus
from typing import Any

import httpx

from ... import errors
from ...client import AuthenticatedClient, Client
from ...models.error import Error
from ...models.spans import Spans
from ...types import UNSET, Response, Unset


def _get_kwargs(
    *,
    limit: int | Unset = 50,
    offset: int | Unset = 0,
    simulation_output_id: str,
) -> dict[str, Any]:

    params: dict[str, Any] = {}

    params["limit"] = limit

    params["offset"] = offset

    params["simulation_output_id"] = simulation_output_id

    params = {k: v for k, v in params.items() if v is not UNSET and v is not None}

    _kwargs: dict[str, Any] = {
        "method": "get",
        "url": "/traces/spans",
        "params": params,
    }

    return _kwargs


def _parse_response(*, client: AuthenticatedClient | Client, response: httpx.Response) -> Error | Spans | None:
    if response.status_code == 200:
        response_200 = Spans.from_dict(response.json())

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


def _build_response(*, client: AuthenticatedClient | Client, response: httpx.Response) -> Response[Error | Spans]:
    return Response(
        status_code=HTTPStatus(response.status_code),
        content=response.content,
        headers=response.headers,
        parsed=_parse_response(client=client, response=response),
    )


def sync_detailed(
    *,
    client: AuthenticatedClient | Client,
    limit: int | Unset = 50,
    offset: int | Unset = 0,
    simulation_output_id: str,
) -> Response[Error | Spans]:
    """List the spans of a simulation or an uploaded conversation, as they came

    Args:
        limit (int | Unset):  Default: 50.
        offset (int | Unset):  Default: 0.
        simulation_output_id (str):

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[Error | Spans]
    """

    kwargs = _get_kwargs(
        limit=limit,
        offset=offset,
        simulation_output_id=simulation_output_id,
    )

    response = client.get_httpx_client().request(
        **kwargs,
    )

    return _build_response(client=client, response=response)


def sync(
    *,
    client: AuthenticatedClient | Client,
    limit: int | Unset = 50,
    offset: int | Unset = 0,
    simulation_output_id: str,
) -> Error | Spans | None:
    """List the spans of a simulation or an uploaded conversation, as they came

    Args:
        limit (int | Unset):  Default: 50.
        offset (int | Unset):  Default: 0.
        simulation_output_id (str):

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Error | Spans
    """

    return sync_detailed(
        client=client,
        limit=limit,
        offset=offset,
        simulation_output_id=simulation_output_id,
    ).parsed


async def asyncio_detailed(
    *,
    client: AuthenticatedClient | Client,
    limit: int | Unset = 50,
    offset: int | Unset = 0,
    simulation_output_id: str,
) -> Response[Error | Spans]:
    """List the spans of a simulation or an uploaded conversation, as they came

    Args:
        limit (int | Unset):  Default: 50.
        offset (int | Unset):  Default: 0.
        simulation_output_id (str):

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[Error | Spans]
    """

    kwargs = _get_kwargs(
        limit=limit,
        offset=offset,
        simulation_output_id=simulation_output_id,
    )

    response = await client.get_async_httpx_client().request(**kwargs)

    return _build_response(client=client, response=response)


async def asyncio(
    *,
    client: AuthenticatedClient | Client,
    limit: int | Unset = 50,
    offset: int | Unset = 0,
    simulation_output_id: str,
) -> Error | Spans | None:
    """List the spans of a simulation or an uploaded conversation, as they came

    Args:
        limit (int | Unset):  Default: 50.
        offset (int | Unset):  Default: 0.
        simulation_output_id (str):

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Error | Spans
    """

    return (
        await asyncio_detailed(
            client=client,
            limit=limit,
            offset=offset,
            simulation_output_id=simulation_output_id,
        )
    ).parsed
