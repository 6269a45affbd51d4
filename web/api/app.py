"""The API as an application of its own."""

from aiohttp import web

from dialproof.daemon.service.daemon import Daemon


def mount(app: web.Application, daemon: Daemon) -> None:
    app.add_subapp("/v1", web.Application())
