from http import HTTPStatus
from typing import Any
from urllib.parse import quote

import httpx

from ... import errors
from ...client import AuthenticatedClient, Client
from ...models.error import Error
from ...models.output_or_outputs import OutputOrOutputs
from ...types import Response


def _get_kwargs(
    conversation_id: str,
    metric_output_id: str,
) -> dict[str, Any]:

    _kwargs: dict[str, Any] = {
        "method": "get",
        "url": "/conversations/{conversation_id}/metrics/{metric_output_id}".format(
            conversation_id=quote(str(conversation_id), safe=""),
            metric_output_id=quote(str(metric_output_id), safe=""),
        ),
    }

    return _kwargs


def _parse_response(
    *, client: AuthenticatedClient | Client, response: httpx.Response
) -> Error | OutputOrOutputs | None:
    if response.status_code == 200:
        response_200 = OutputOrOutputs.from_dict(response.json())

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
) -> Response[Error | OutputOrOutputs]:
    return Response(
        status_code=HTTPStatus(response.status_code),
        content=response.content,
        headers=response.headers,
        parsed=_parse_response(client=client, response=response),
    )


def sync_detailed(
    conversation_id: str,
    metric_output_id: str,
    *,
    client: AuthenticatedClient | Client,
) -> Response[Error | OutputOrOutputs]:
    """Read one output by its id, or a list of outputs by their metric's id

    Args:
        conversation_id (str):
        metric_output_id (str):

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[Error | OutputOrOutputs]
    """

    kwargs = _get_kwargs(
        conversation_id=conversation_id,
        metric_output_id=metric_output_id,
    )

    response = client.get_httpx_client().request(
        **kwargs,
    )

    return _build_response(client=client, response=response)


def sync(
    conversation_id: str,
    metric_output_id: str,
    *,
    client: AuthenticatedClient | Client,
) -> Error | OutputOrOutputs | None:
    """Read one output by its id, or a list of outputs by their metric's id

    Args:
        conversation_id (str):
        metric_output_id (str):

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Error | OutputOrOutputs
    """

    return sync_detailed(
        conversation_id=conversation_id,
        metric_output_id=metric_output_id,
        client=client,
    ).parsed


async def asyncio_detailed(
    conversation_id: str,
    metric_output_id: str,
    *,
    client: AuthenticatedClient | Client,
) -> Response[Error | OutputOrOutputs]:
    """Read one output by its id, or a list of outputs by their metric's id

    Args:
        conversation_id (str):
        metric_output_id (str):

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Response[Error | OutputOrOutputs]
    """

    kwargs = _get_kwargs(
        conversation_id=conversation_id,
        metric_output_id=metric_output_id,
    )

    response = await client.get_async_httpx_client().request(**kwargs)

    return _build_response(client=client, response=response)


async def asyncio(
    conversation_id: str,
    metric_output_id: str,
    *,
    client: AuthenticatedClient | Client,
) -> Error | OutputOrOutputs | None:
    """Read one output by its id, or a list of outputs by their metric's id

    Args:
        conversation_id (str):
        metric_output_id (str):

    Raises:
        errors.UnexpectedStatus: If the server returns an undocumented status code and Client.raise_on_unexpected_status is True.
        httpx.TimeoutException: If the request takes longer than Client.timeout.

    Returns:
        Error | OutputOrOutputs
    """

    return (
        await asyncio_detailed(
            conversation_id=conversation_id,
            metric_output_id=metric_output_id,
            client=client,
        )
    ).parsed
