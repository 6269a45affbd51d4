from http import HTTPStatus
from typing import Any
from urllib.parse import quote

import httpx

from ... import errors
from ...client import AuthenticatedClient, Client
from ...models.error import Error
from ...models.test_set_reply import TestSetReply
from ...types import Response


def _get_kwargs(
    test_set_id: str,
) -> dict[str, Any]:

    _kwargs: dict[str, Any] = {
        "method": "get",
        "url": "/test-sets/{test_set_id}".format(
            test_set_id=quote(str(test_set_id), safe=""),
        ),
    }

    return _kwargs


def _parse_response(*, client: AuthenticatedClient | Client, response: httpx.Response) -> Error | TestSetReply | None:
    if response.status_code == 200:
        response_200 = TestSetReply.from_dict(response.json())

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
) -> Response[Error | TestSetReply]:
    return Response(
        status_code=HTTPStatus(response.status_code),
        content=response.content,
        headers=response.headers,
        parsed=_parse_response(client=client, response=response),
    )


def sync_detailed(
    test_set_id: str,
    *,
    client: AuthenticatedClient | Client,
) -> Response[Error | TestSetReply]:
    """Read a test set

    Args:
        test_set_id (str):

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[Error | TestSetReply]
    """

    kwargs = _get_kwargs(
        test_set_id=test_set_id,
    )

    response = client.get_httpx_client().request(
        **kwargs,
    )

    return _build_response(client=client, response=response)


def sync(
    test_set_id: str,
    *,
    client: AuthenticatedClient | Client,
) -> Error | TestSetReply | None:
    """Read a test set

    Args:
        test_set_id (str):

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Error | TestSetReply
    """

    return sync_detailed(
        test_set_id=test_set_id,
        client=client,
    ).parsed


async def asyncio_detailed(
    test_set_id: str,
    *,
    client: AuthenticatedClient | Client,
) -> Response[Error | TestSetReply]:
    """Read a test set

    Args:
        test_set_id (str):

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[Error | TestSetReply]
    """

    kwargs = _get_kwargs(
        test_set_id=test_set_id,
    )

    response = await client.get_async_httpx_client().request(**kwargs)

    return _build_response(client=client, response=response)


async def asyncio(
    test_set_id: str,
    *,
    client: AuthenticatedClient | Client,
) -> Error | TestSetReply | None:
    """Read a test set

    Args:
        test_set_id (str):

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Error | TestSetReply
    """

    return (
        await asyncio_detailed(
            test_set_id=test_set_id,
            client=client,
        )
    ).parsed
