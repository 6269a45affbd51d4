"""`dialproof serve`: the daemon."""

import asyncio
import contextlib
import gc
import signal
from pathlib import Path

import click

from dialproof.config.folders import data_dir
from dialproof.config.load import load_settings
from dialproof.daemon.cli import options
from dialproof.daemon.runs.station import Station
from dialproof.daemon.service.daemon import Daemon
from dialproof.daemon.service.logs import start_logging
from dialproof.daemon.store.status import sole_user
from dialproof.web.app import listening


@click.command("serve")
@click.option("--port", type=click.IntRange(0, 65535), help="The port to listen on.")
@options.config
@click.option("--lockstep", is_flag=True, help="Only for `dialproof sim --lockstep`.")
def command(port: int | None, config_file: Path | None, lockstep: bool) -> None:
    """Run the daemon: the queue, schedules, alerts and the REST API.

    Example: dialproof serve --port 8750
    """
    settings = load_settings(config_file)
    start_logging()
    with sole_user(data_dir()), contextlib.closing(Station.open(settings, data_dir())) as station:
        asyncio.run(serve(station, settings.serve.port if port is None else port, lockstep))


async def serve(station: Station, port: int, lockstep: bool) -> None:
    daemon = Daemon(station, lockstep=lockstep)
    async with listening(daemon, port) as url:
        # A large request sets off a full collection. Over every module, that would stall a call.
        gc.freeze()
        running = asyncio.create_task(daemon.run())
        for number in (signal.SIGINT, signal.SIGTERM):
            # A second signal must not cut the hanging up short.
            asyncio.get_running_loop().add_signal_handler(
                number, lambda: running.cancelling() or running.cancel()
            )
        click.echo(f"Listening on {url}")
        with contextlib.suppress(asyncio.CancelledError):
            await running
