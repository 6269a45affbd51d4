"""Taking in a conversation from elsewhere, and listing those taken."""

import asyncio
import tempfile
from typing import IO

import aiohttp
from yarl import URL

from dialproof.daemon.runs.station import Station
from dialproof.daemon.runs.uploaded import NO_TEST_SET, Submission, submit
from dialproof.daemon.store.database import Database
from dialproof.daemon.store.errors import Invalid, NotFound, NotNow
from dialproof.daemon.store.runs import Simulation, get_simulation
from dialproof.daemon.store.uploads import MAX_BYTES, Upload, add_upload
from dialproof.ivr.errors import InputError

_FETCH_S = 300


async def receive(station: Station, chunks: aiohttp.StreamReader, upload_id: str = "") -> Upload:
    """Through the data folder's disk, since a recording may be larger than the box's memory."""
    if full := station.disk_fault():
        raise NotNow(f"Nothing can be uploaded: {full}.")
    spool: IO[bytes]
    with tempfile.TemporaryFile(dir=station.data_dir) as spool:
        async for chunk in chunks.iter_chunked(1 << 20):
            await asyncio.to_thread(spool.write, chunk)
            if spool.tell() > MAX_BYTES:
                raise InputError(f"The file is larger than {MAX_BYTES // 10**6} MB.")
        spool.seek(0)
        return await asyncio.to_thread(add_upload, station.db, spool, "The file", upload_id)


async def take_in(station: Station, given: Submission, user_name: str | None = None) -> Simulation:
    if given.audio_url and given.upload_id:
        raise Invalid(("audio_url", "Give either audio_url or upload_id."))
    if given.audio_url:
        upload = await _fetch(station, given.audio_url)
        given = given.model_copy(update={"upload_id": upload.id})
    return await asyncio.to_thread(submit, station, given, user_name)


async def _fetch(station: Station, address: str) -> Upload:
    try:
        url = URL(address)
        is_allowed = (
            url.scheme in ("http", "https") and url.host in station.settings.serve.audio_hosts
        )
    except ValueError:
        is_allowed = False
    if not is_allowed:
        raise Invalid(("audio_url", "Its host is not among audio_hosts, under [serve]."))
    try:
        async with (
            aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(_FETCH_S)) as session,
            # A redirect could lead to a host that is not allowed.
            session.get(url, allow_redirects=False) as response,
        ):
            if response.status != 200:
                raise InputError(f"Its server answered HTTP {response.status}.")
            return await receive(station, response.content)
    except (aiohttp.ClientError, TimeoutError) as exc:
        raise Invalid(("audio_url", f"It cannot be fetched ({type(exc).__name__}).")) from exc
    except InputError as exc:
        raise Invalid(("audio_url", str(exc))) from exc


def get_conversation(db: Database, conversation_id: str) -> Simulation:
    if (simulation := get_simulation(db, conversation_id)).test_set_id != NO_TEST_SET:
        raise NotFound(f"There is no uploaded conversation with the id {conversation_id!r}.")
    return simulation
