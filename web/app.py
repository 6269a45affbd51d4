"""The daemon's HTTP server."""

import contextlib
from collections.abc import AsyncIterator

from aiohttp import web

from dialproof.daemon.service.daemon import Daemon


async def _healthz(request: web.Request) -> web.Response:
    return web.json_response({"status": "ok"})


@contextlib.asynccontextmanager
async def listening(daemon: Daemon, port: int) -> AsyncIterator[str]:
    """Yields the address."""
    app = web.Application()
    app.router.add_get("/healthz", _healthz)
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    try:
        await web.TCPSite(runner, daemon.station.settings.serve.host, port).start()
        host, port = runner.addresses[0][:2]
        yield f"http://{host}:{port}"
    finally:
        await runner.cleanup()
