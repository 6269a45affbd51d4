"""Facts about many rows at once, without reading those rows whole."""

import json
from collections.abc import Sequence
from typing import Any

from dialproof.daemon.store.database import Database
from dialproof.daemon.store.kinds import Kind


def simulation_ids(db: Database, run_id: str) -> list[str]:
    sql = "SELECT id FROM simulations WHERE run_id = ? ORDER BY seq"
    return [simulation_id for (simulation_id,) in db.rows(sql, (run_id,))]


def with_audio(db: Database, ids: Sequence[str]) -> set[str]:
    """Those of the simulations whose call is still kept."""
    rows = db.rows(
        "SELECT simulation_id FROM json_each(?) AS ids JOIN attempts ON simulation_id = ids.value "
        "WHERE counts AND audio IS NOT NULL",
        (json.dumps(ids),),
    )
    return {simulation_id for (simulation_id,) in rows}


def metric_averages(db: Database, run_id: str) -> dict[str, float]:
    rows = db.rows(
        "SELECT metric_id, avg(value) FROM simulations s "
        "JOIN metric_outputs ON simulation_id = s.id "
        "WHERE run_id = ? AND typeof(value) IN ('real', 'integer') GROUP BY metric_id",
        (run_id,),
    )
    return {metric_id: average for metric_id, average in rows}


def run_error(db: Database, run_id: str) -> str | None:
    """Why the first call that could not be made was not."""
    sql = "SELECT error_message FROM simulations WHERE run_id = ? AND status = 'FAILED' LIMIT 1"
    row = db.row(sql, (run_id,))
    return row[0] if row else None


def tested_names(db: Database, configuration_id: str) -> tuple[str, str]:
    """The test set's name and the agent's type, as they were."""
    [(name, model_type)] = db.rows(
        "SELECT json_extract(document, '$.test_set.display_name'), "
        "json_extract(document, '$.agent.model_type') FROM configurations WHERE id = ?",
        (configuration_id,),
    )
    return name, model_type


def run_tags(db: Database) -> list[str]:
    return [tag for (tag,) in db.rows("SELECT DISTINCT tag FROM run_tags ORDER BY tag")]


def resource_tags(db: Database, kind: Kind[Any]) -> list[str]:
    rows = db.rows(
        "SELECT DISTINCT tags.value FROM resources, json_each(fields, '$.tags') AS tags "
        "WHERE kind = ? ORDER BY 1",
        (kind.name,),
    )
    return [tag for (tag,) in rows]
