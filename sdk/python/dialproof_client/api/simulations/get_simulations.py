from http import HTTPStatus
from typing import Any, Literal

import httpx

from ... import errors
from ...client import AuthenticatedClient, Client
from ...models.error import Error
from ...models.simulations_page_of_simulation_resource import SimulationsPageOfSimulationResource
from ...types import UNSET, Response, Unset


def _get_kwargs(
    *,
    filter_: str | Unset = "",
    order_by: str | Unset = "",
    page_size: int | Unset = 50,
    page_token: str | Unset = "",
    include: Literal["metric_values"] | None | Unset = UNSET,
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

    params = {k: v for k, v in params.items() if v is not UNSET and v is not None}

    _kwargs: dict[str, Any] = {
        "method": "get",
        "url": "/simulations",
        "params": params,
    }

    return _kwargs


def _parse_response(
    *, client: AuthenticatedClient | Client, response: httpx.Response
) -> Error | SimulationsPageOfSimulationResource | None:
    if response.status_code == 200:
        response_200 = SimulationsPageOfSimulationResource.from_dict(response.json())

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
) -> Response[Error | SimulationsPageOfSimulationResource]:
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
) -> Response[Error | SimulationsPageOfSimulationResource]:
    """List simulations

    Args:
        filter_ (str | Unset):  Default: ''.
        order_by (str | Unset):  Default: ''.
        page_size (int | Unset):  Default: 50.
        page_token (str | Unset):  Default: ''.
        include (Literal['metric_values'] | None | Unset):

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[Error | SimulationsPageOfSimulationResource]
    """

    kwargs = _get_kwargs(
        filter_=filter_,
        order_by=order_by,
        page_size=page_size,
        page_token=page_token,
        include=include,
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
) -> Error | SimulationsPageOfSimulationResource | None:
    """List simulations

    Args:
        filter_ (str | Unset):  Default: ''.
        order_by (str | Unset):  Default: ''.
        page_size (int | Unset):  Default: 50.
        page_token (str | Unset):  Default: ''.
        include (Literal['metric_values'] | None | Unset):

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Error | SimulationsPageOfSimulationResource
    """

    return sync_detailed(
        client=client,
        filter_=filter_,
        order_by=order_by,
        page_size=page_size,
        page_token=page_token,
        include=include,
    ).parsed


async def asyncio_detailed(
    *,
    client: AuthenticatedClient | Client,
    filter_: str | Unset = "",
    order_by: str | Unset = "",
    page_size: int | Unset = 50,
    page_token: str | Unset = "",
    include: Literal["metric_values"] | None | Unset = UNSET,
) -> Response[Error | SimulationsPageOfSimulationResource]:
    """List simulations

    Args:
        filter_ (str | Unset):  Default: ''.
        order_by (str | Unset):  Default: ''.
        page_size (int | Unset):  Default: 50.
        page_token (str | Unset):  Default: ''.
        include (Literal['metric_values'] | None | Unset):

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[Error | SimulationsPageOfSimulationResource]
    """

    kwargs = _get_kwargs(
        filter_=filter_,
        order_by=order_by,
        page_size=page_size,
        page_token=page_token,
        include=include,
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
) -> Error | SimulationsPageOfSimulationResource | None:
    """List simulations

    Args:
        filter_ (str | Unset):  Default: ''.
        order_by (str | Unset):  Default: ''.
        page_size (int | Unset):  Default: 50.
        page_token (str | Unset):  Default: ''.
        include (Literal['metric_values'] | None | Unset):

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Error | SimulationsPageOfSimulationResource
    """

    return (
        await asyncio_detailed(
            client=client,
            filter_=filter_,
            order_by=order_by,
            page_size=page_size,
            page_token=page_token,
            include=include,
        )
    ).parsed
