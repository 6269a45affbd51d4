"""`dialproof bench accuracy`: count wrong verdicts beside the usual baselines."""

import json
from collections.abc import Iterable
from dataclasses import asdict
from typing import get_args

import click
from rich import box
from rich.console import Console
from rich.progress import Progress
from rich.table import Table

from dialproof.daemon.bench import text
from dialproof.daemon.bench.corpus import Half
from dialproof.daemon.cli import options
from dialproof.daemon.cli.plain import plain
from dialproof.drivers.asr.load import load_recogniser
from dialproof.drivers.asr.models import find_model

_SOUND_TRIALS = 2000


@click.command("accuracy")
@click.option("--model", metavar="M", help="A speech model's name or folder.")
@click.option(
    "--half",
    type=click.Choice(get_args(Half)),
    default="all",
    show_default=True,
    help="Which English prompts to use. dialproof was tuned on the tuning half alone.",
)
@click.option(
    "--limit",
    type=click.IntRange(min=1),
    metavar="N",
    help="A random sample: N prompts for the text check, and N trials of approved recordings.",
)
@click.option("--only", type=click.Choice(["text", "sound"]), help="Run one of the two checks.")
@click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=0, help="Draws other trials.")
@options.as_json
def command(
    model: str | None, half: Half, limit: int | None, only: str | None, seed: int, as_json: bool
) -> None:
    """Count wrong verdicts on real PBX prompts, beside the thresholds that other testers use.

    \b
    Example:
      dialproof bench accuracy --model whisper-tiny.en --only text --limit 50
    """
    result: dict[str, object] = {"half": half, "seed": seed}
    tables = []
    errors = Console(stderr=True)
    with Progress(console=errors, transient=True, disable=not errors.is_terminal) as bars:
        if only != "sound":
            recogniser = load_recogniser(find_model(model))
            bar = bars.add_task("Text", total=None)
            outcomes = text.run(
                recogniser, half, limit, seed, lambda n: bars.update(bar, advance=1, total=n)
            )
            result["text"] = {
                "model": recogniser.model,
                "counts": {method: text.counts(outcomes, method) for method in text.METHODS},
                "missed": [asdict(each) for each in outcomes if each.is_missed()],
            }
            tables.append(_table([f"Text, {recogniser.model}", *text.METHODS], text.rows(outcomes)))
        if only != "text":
            from dialproof.daemon.bench.sound import sound_trials

            bars.add_task("Approved recordings", total=None)
            sound = sound_trials(limit or _SOUND_TRIALS, seed, half)
            result["sound"] = sound.model_dump(mode="json")
            tables.append(_table(["Approved recordings", text.OURS, "baseline"], sound.rows()))
    if as_json:
        click.echo(json.dumps(result, indent=2))
    else:
        Console().print(*tables)


def _table(headings: list[str], rows: Iterable[tuple[str, ...]]) -> Table:
    table = Table(box=box.SIMPLE_HEAD)
    for index, heading in enumerate(headings):
        table.add_column(plain(heading), justify="right" if index else "left")
    for row in rows:
        table.add_row(*map(plain, row))
    return table
