"""`dialproof example-agent`: something to try evals on."""

import asyncio

import click

from dialproof.config.folders import EXAMPLES
from dialproof.drivers.sim.agent_server import serving
from dialproof.drivers.sim.order_desk import FAULTS


@click.command("example-agent")
@click.option("--port", type=click.IntRange(0, 65535), default=8760, show_default=True)
@click.option(
    "--fault",
    "faults",
    multiple=True,
    type=click.Choice(list(FAULTS)),
    help=" ".join(f"{name}: {text}." for name, text in FAULTS.items()) + " May repeat.",
)
def command(port: int, faults: tuple[str, ...]) -> None:
    """Serve a small agent with a lookup_order tool, on this machine, until Ctrl-C.

    Example: dialproof example-agent --fault wrong_order
    """

    async def serve() -> None:
        async with serving(port, faults) as address:
            click.echo(f"Chat at {address}/chat")
            click.echo(f"A suite for it: {EXAMPLES / 'orders.suite.json'}")
            await asyncio.Event().wait()

    asyncio.run(serve())
