"""The one table from which both the routes and their OpenAPI document are made."""

from functools import cache

from dialproof.web.api import (
    audio,
    cases,
    chats,
    library,
    monitoring,
    resources,
    runs,
    schedules,
    simulations,
)
from dialproof.web.api.openapi import Json, document
from dialproof.web.api.table import Route


@cache
def _document() -> Json:
    return document(ROUTES)


ROUTES = [
    *(route for collection in resources.COLLECTIONS for route in collection.routes()),
    *library.routes,
    *cases.routes,
    *chats.routes,
    *runs.routes,
    *simulations.routes,
    *simulations.aliases,
    *audio.routes,
    *schedules.routes,
    *monitoring.routes,
    Route(
        "GET",
        "/openapi.json",
        lambda call: _document(),
        "Read this document",
        "application/json",
        needs_key=False,
    ),
]
