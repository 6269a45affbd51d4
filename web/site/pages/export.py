"""A run's results as files."""

from aiohttp import web

from dialproof.daemon.service.exports import csv_of, junit_of
from dialproof.web.site.ask import Ask
from dialproof.web.site.routes import Routes

routes = Routes()


@routes.get("/runs/{id}/export.csv")
def export_csv(ask: Ask) -> web.Response:
    return _download(ask, csv_of(ask.db, ask.match["id"]), "text/csv", "csv")


@routes.get("/runs/{id}/junit.xml")
def export_junit(ask: Ask) -> web.Response:
    return _download(ask, junit_of(ask.db, ask.match["id"]), "application/xml", "xml")


def _download(ask: Ask, body: bytes, content_type: str, ending: str) -> web.Response:
    # The run was found, so its id is one of ours and safe in a header.
    headers = {"Content-Disposition": f'attachment; filename="run-{ask.match["id"]}.{ending}"'}
    return web.Response(body=body, content_type=content_type, charset="utf-8", headers=headers)
