"""Follows runs while the daemon dials them."""

import time
from collections.abc import Iterable, Sequence

import click
from rich.console import Console
from rich.live import Live
from rich.text import Text

from dialproof.daemon.cli.display import label
from dialproof.daemon.cli.plain import plain
from dialproof.daemon.cli.resources import say
from dialproof.daemon.cli.results import title
from dialproof.daemon.runs.station import Station
from dialproof.daemon.store.runs import ACTIVE, Run, get_run, simulations_of
from dialproof.daemon.store.status import is_serving, read_status
from dialproof.ivr.errors import TesterError

_POLL_S = 0.3
# Long enough for a service manager to restart the daemon.
RESTART_S = 15.0

wait = click.option(
    "--wait", is_flag=True, help="Show progress, then the result, and exit as `test` does."
)


def check_daemon(station: Station, *, will_wait: bool) -> None:
    """Before anything is queued, so that a failed command leaves no calls to be made later."""
    if will_wait and not is_serving(station.data_dir):
        raise TesterError(
            f"No daemon is running on {station.data_dir}, so nothing was queued. "
            "Start `dialproof serve`, or dial without it using `dialproof test`."
        )


def warn_if_no_daemon(station: Station) -> None:
    if not is_serving(station.data_dir):
        text = "The calls wait in the queue until `dialproof serve` is started."
        say(f"No daemon is running on {station.data_dir}. {text}", err=True)


def follow(station: Station, runs: Sequence[Run]) -> list[Run]:
    """Returns the runs once they have ended."""
    db, console = station.db, Console(stderr=True, soft_wrap=True)
    waiting = {s.id for run in runs for s in simulations_of(db, run.id) if s.status in ACTIVE}
    total, seen_at = len(waiting), time.monotonic()
    latest: list[Run] = []
    live = Live(console=console, transient=True, auto_refresh=False, redirect_stdout=False)
    try:
        if console.is_terminal:
            live.start()
        while True:
            earlier, latest = latest, [get_run(db, run.id) for run in runs]
            changed = (run for run in latest if run not in earlier)
            for simulation in (s for run in changed for s in simulations_of(db, run.id)):
                if simulation.id in waiting and simulation.status not in ACTIVE:
                    waiting.remove(simulation.id)
                    count, verdict = f"[{total - len(waiting)}/{total}] ", str(simulation.verdict)
                    console.print(Text.assemble(count, label(verdict), plain(title(simulation))))
            if not any(run.status in ACTIVE for run in latest):
                return latest
            if is_serving(station.data_dir):
                seen_at = time.monotonic()
            elif time.monotonic() - seen_at > RESTART_S:
                raise TesterError(f"The daemon has stopped. {_still_queued(latest)}")
            live.update(_lines(station, {run.id for run in runs}), refresh=live.is_started)
            time.sleep(_POLL_S)
    except KeyboardInterrupt:
        say(f"Stopped watching. {_still_queued(latest or runs)}", err=True)
        raise
    finally:
        live.stop()


def _lines(station: Station, run_ids: set[str]) -> Text:
    status = read_status(station.db)
    own = [line for line in (status.lines if status else ()) if line.run_id in run_ids]
    rows = [plain(f"{line.name}: listening for {line.node or 'an answer'}") for line in own]
    return Text("\n").join(rows) if rows else Text("Waiting for a line.", "dim")


def _still_queued(runs: Iterable[Run]) -> str:
    ids = " ".join(run.id for run in runs if run.status in ACTIVE)
    return f"The remaining calls are still queued. To drop them: dialproof runs cancel {ids}"
