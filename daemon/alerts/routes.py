"""An alert recovers once each route on which it failed has been heard right again.

That is settled only when a run ends. A run listens for an added option on just its first call
through a node, so its later calls can pass while the fault is still there.
"""

import functools
import json
import sqlite3
from dataclasses import dataclass

from dialproof.daemon.alerts.ledger import Fault, Key, close_alert, open_id, raise_alert, withdraw
from dialproof.daemon.alerts.watched import Watched
from dialproof.daemon.runs.station import Station
from dialproof.daemon.store.database import Database, stamp
from dialproof.daemon.store.runs import Simulation

_RECOVERED = {
    "target": "The metric meets its target again on every path that missed it.",
    "threshold": "The metric is back within the rule on every path that crossed it.",
    "redial": "Its paths pass at the first call again.",
    "unverified": "Its paths get a verdict again.",
    "errors": "Calls are completed again.",
}
_HEARD_RIGHT = "It has been heard right again on every route that failed."


@dataclass(frozen=True)
class Route:
    name: str
    script: str | None = None
    flow_metric_id: str | None = None
    nodes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Witness:
    """Notes what one simulation shows."""

    station: Station
    simulation: Simulation
    # Someone who runs a test by hand sees its result, and needs no alert.
    may_raise: bool

    def wrong(self, fault: Fault, route: Route) -> None:
        db, simulation = self.station.db, self.simulation
        if self.may_raise:
            call = {"run_id": simulation.run_id, "simulation_id": simulation.id}
            alert_id = raise_alert(self.station, fault, **call)
            db.execute(
                "INSERT OR REPLACE INTO alert_routes VALUES (?, ?, ?, ?, ?, ?, NULL, NULL)",
                (
                    *(alert_id, route.name, simulation.agent_id),
                    *(route.flow_metric_id, route.script, json.dumps(route.nodes)),
                ),
            )
        if known := open_id(db, fault.key):
            db.update("alerts", known, seen_time=simulation.update_time)
            note_failing_run(db, known, simulation.run_id)

    def right(self, key: Key, route: Route, heard_time: str | None = None) -> None:
        db, simulation = self.station.db, self.simulation
        if alert_id := open_id(db, key):
            db.execute(
                "UPDATE alert_routes SET mended_run = ?, mended_time = ? "
                "WHERE alert_id = ? AND route = ?",
                (simulation.run_id, heard_time or simulation.update_time, alert_id, route.name),
            )


def note_failing_run(db: Database, alert_id: str, run_id: str) -> None:
    db.execute("INSERT OR IGNORE INTO failing_runs VALUES (?, ?)", (run_id, alert_id))


def settle(station: Station, run_id: str, agent_id: str) -> None:
    """For a run that has ended."""
    db = station.db
    watched = functools.cache(functools.partial(Watched, db))
    sql = "DELETE FROM failing_runs WHERE run_id = ? RETURNING alert_id"
    seen_again = {alert_id for (alert_id,) in db.rows(sql, (run_id,))}
    for alert in db.rows(
        "SELECT * FROM alerts INDEXED BY alerts_open WHERE state = 'open' "
        "AND (agent_id = ? OR (agent_id = '' AND kind = 'errors')) ORDER BY seq",
        (agent_id,),
    ):
        if alert["id"] in seen_again:
            continue
        mended = db.execute(
            "DELETE FROM alert_routes WHERE alert_id = ? AND mended_run = ? AND mended_time > ?",
            (alert["id"], run_id, alert["seen_time"]),
        ).rowcount
        left = db.rows("SELECT rowid, * FROM alert_routes WHERE alert_id = ?", (alert["id"],))
        gone = [r["rowid"] for r in left if not _is_tested(alert, r, watched(r["agent_id"]))]
        sql = "DELETE FROM alert_routes WHERE rowid IN (SELECT value FROM json_each(?))"
        db.execute(sql, (json.dumps(gone),))
        if len(gone) < len(left):
            continue
        if mended:
            reason = _RECOVERED.get(alert["kind"], _HEARD_RIGHT)
            close_alert(station, alert["id"], "recovered", reason)
            sql = "UPDATE standings SET since = ? WHERE agent_id = ? AND verdict = 'pass'"
            if alert["kind"] not in ("redial", "errors"):
                db.execute(sql, (stamp(), agent_id))
        elif left:
            withdraw(station, alert["id"], "No schedule tests what failed any more.")
        else:
            withdraw(station, alert["id"], "A later run was read whole.")


def _is_tested(alert: sqlite3.Row, route: sqlite3.Row, watched: Watched) -> bool:
    if alert["kind"] == "target" and alert["subject"] not in watched.metric_ids:
        return False
    flow_metric_id, nodes = route["flow_metric_id"], json.loads(route["nodes"])
    if flow_metric_id and not watched.leads_through(flow_metric_id, nodes):
        return False
    return route["script"] in watched.scripts if route["script"] else bool(watched.scripts)
