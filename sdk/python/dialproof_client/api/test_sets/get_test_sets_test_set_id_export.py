from http import HTTPStatus
from io import BytesIO
from typing import Any
from urllib.parse import quote

import httpx

from ... import errors
from ...client import AuthenticatedClient, Client
from ...models.error import Error
from ...models.get_test_sets_test_set_id_export_format import (
    GetTestSetsTestSetIdExportFormat,
)
from ...types import UNSET, File, Response, Unset


def _get_kwargs(
    test_set_id: str,
    *,
    format_: GetTestSetsTestSetIdExportFormat | Unset = "csv",
) -> dict[str, Any]:

    params: dict[str, Any] = {}

    json_format_: str | Unset = UNSET
    if not isinstance(format_, Unset):
        json_format_ = format_

    params["format"] = json_format_

    params = {k: v for k, v in params.items() if v is not UNSET and v is not None}

    _kwargs: dict[str, Any] = {
        "method": "get",
        "url": "/test-sets/{test_set_id}/export".format(
            test_set_id=quote(str(test_set_id), safe=""),
        ),
        "params": params,
    }

    return _kwargs


def _parse_response(*, client: AuthenticatedClient | Client, response: httpx.Response) -> Error | File | None:
    if response.status_code == 200:
        response_200 = File(payload=BytesIO(response.content))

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


def _build_response(*, client: AuthenticatedClient | Client, response: httpx.Response) -> Response[Error | File]:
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
    format_: GetTestSetsTestSetIdExportFormat | Unset = "csv",
) -> Response[Error | File]:
    """Read a test set as a file that imports again unchanged

    Args:
        test_set_id (str):
        format_ (GetTestSetsTestSetIdExportFormat | Unset):  Default: 'csv'.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[Error | File]
    """

    kwargs = _get_kwargs(
        test_set_id=test_set_id,
        format_=format_,
    )

    response = client.get_httpx_client().request(
        **kwargs,
    )

    return _build_response(client=client, response=response)


def sync(
    test_set_id: str,
    *,
    client: AuthenticatedClient | Client,
    format_: GetTestSetsTestSetIdExportFormat | Unset = "csv",
) -> Error | File | None:
    """Read a test set as a file that imports again unchanged

    Args:
        test_set_id (str):
        format_ (GetTestSetsTestSetIdExportFormat | Unset):  Default: 'csv'.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Error | File
    """

    return sync_detailed(
        test_set_id=test_set_id,
        client=client,
        format_=format_,
    ).parsed


async def asyncio_detailed(
    test_set_id: str,
    *,
    client: AuthenticatedClient | Client,
    format_: GetTestSetsTestSetIdExportFormat | Unset = "csv",
) -> Response[Error | File]:
    """Read a test set as a file that imports again unchanged

    Args:
        test_set_id (str):
        format_ (GetTestSetsTestSetIdExportFormat | Unset):  Default: 'csv'.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[Error | File]
    """

    kwargs = _get_kwargs(
        test_set_id=test_set_id,
        format_=format_,
    )

    response = await client.get_async_httpx_client().request(**kwargs)

    return _build_response(client=client, response=response)


async def asyncio(
    test_set_id: str,
    *,
    client: AuthenticatedClient | Client,
    format_: GetTestSetsTestSetIdExportFormat | Unset = "csv",
) -> Error | File | None:
    """Read a test set as a file that imports again unchanged

    Args:
        test_set_id (str):
        format_ (GetTestSetsTestSetIdExportFormat | Unset):  Default: 'csv'.

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Error | File
    """

    return (
        await asyncio_detailed(
            test_set_id=test_set_id,
            client=client,
            format_=format_,
        )
    ).parsed
