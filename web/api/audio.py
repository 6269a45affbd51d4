"""Recordings, behind links that need no key and soon expire."""

import hmac
import secrets
import time
from pathlib import Path

from aiohttp import web
from pydantic import BaseModel, Field

from dialproof.daemon.store.errors import Invalid, NotFound
from dialproof.daemon.store.runs import Attempt, attempts_of, get_simulation
from dialproof.web.api.errors import Refused
from dialproof.web.api.table import PREFIX, Call, Table

LINK_LASTS_S = 3600
# It is stored nowhere, so no backup can give it away. A restart ends every link.
_SIGNING_KEY = secrets.token_bytes(32)

links, routes = Table(), Table()


class AudioLink(BaseModel):
    audio_url: str
    simulation_id: str
    url_expires_in_seconds: int


class Choice(BaseModel):
    attempt: int | None = Field(default=None, ge=1, le=100)


class Signed(BaseModel):
    attempt: int = Field(ge=1, le=100)
    expires: int = Field(ge=0, le=2**40)
    signature: str


def _signature(simulation_id: str, attempt: int, expires: int) -> str:
    signed = f"{attempt} {expires} {simulation_id}".encode()
    return hmac.new(_SIGNING_KEY, signed, "sha256").hexdigest()


def _recorded(call: Call, number: int | None) -> tuple[Attempt, Path]:
    """None is the attempt that counts."""
    for attempt in attempts_of(call.db, get_simulation(call.db, call["simulation_id"]).id):
        is_wanted = attempt.number == number if number else attempt.counts
        if is_wanted and attempt.audio and (path := call.station.data_dir / attempt.audio).exists():
            return attempt, path
    raise NotFound("There is no such recording. The call was not made, or is no longer kept.")


@links.route(
    "GET /simulations/{simulation_id}/audio",
    "Get a link to the recording",
    AudioLink,
    query=Choice,
)
def _link(call: Call) -> AudioLink:
    simulation_id, expires = call["simulation_id"], int(time.time()) + LINK_LASTS_S
    attempt, _ = _recorded(call, call.query(Choice).attempt)
    signature = _signature(simulation_id, attempt.number, expires)
    signed = Signed(attempt=attempt.number, expires=expires, signature=signature)
    try:
        url = call.request.url.with_path(f"{PREFIX}/recordings/{simulation_id}")
    except ValueError:
        raise Invalid(("Host", "The link is made from this header, which names no host.")) from None
    return AudioLink(
        audio_url=str(url.with_query(signed.model_dump())),
        simulation_id=simulation_id,
        url_expires_in_seconds=LINK_LASTS_S,
    )


@routes.route(
    "GET /recordings/{simulation_id}",
    "Download a recording, by the link that its simulation gives",
    "audio/*",
    query=Signed,
    statuses=(200, 206),
    needs_key=False,
)
def _download(call: Call) -> web.FileResponse:
    given = call.query(Signed)
    right = _signature(call["simulation_id"], given.attempt, given.expires)
    if not hmac.compare_digest(right.encode(), given.signature.encode()):
        text = "The link was altered, or dialproof has restarted since. Ask for a new one."
        raise Refused(403, "signature", text)
    if given.expires <= time.time():
        raise Refused(403, "expires", "The link has expired. Ask for a new one.")
    _, path = _recorded(call, given.attempt)
    return web.FileResponse(path, headers={"Content-Type": f"audio/{path.suffix[1:]}"})
