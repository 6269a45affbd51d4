"""`dialproof metrics`: what is measured on each call, starting with the flow itself."""

from collections.abc import Callable
from pathlib import Path
from typing import get_args

import click

from dialproof.daemon.cli import options
from dialproof.daemon.cli.flags import DESCRIPTION, TAG, Data, Flag, comparison
from dialproof.daemon.cli.resources import Resource, document, say
from dialproof.daemon.cli.stored import opened, print_json, print_table
from dialproof.daemon.runs.configuration import flow_of
from dialproof.daemon.runs.launch import path_of
from dialproof.daemon.runs.station import Station
from dialproof.daemon.service import approvals, library
from dialproof.daemon.service.names import named
from dialproof.daemon.store.flows import read_flow
from dialproof.daemon.store.kinds import METRICS, TEST_CASES, TEST_SETS, Stored
from dialproof.daemon.store.resources import TestSet
from dialproof.ivr.errors import InputError
from dialproof.ivr.flow.paths import Path as FlowPath
from dialproof.ivr.flow.paths import plan_paths
from dialproof.ivr.metrics.definition import (
    END_REASON,
    IVR_FLOW_ADHERENCE,
    MEASUREMENTS,
    EndReason,
    Metric,
)


def _flow(path: Path) -> Data:
    flow = read_flow(path).model_dump(mode="json", exclude_defaults=True)
    return {"metric_type": IVR_FLOW_ADHERENCE, "ivr_flow": flow}


def _of_type(metric_type: str, field: str) -> Callable[[object], Data]:
    return lambda value: {"metric_type": metric_type, field: value}


def _target(text: str | None) -> Data:
    return {"target_condition": comparison("--target", text)}


def _complete(station: Station, data: Data) -> None:
    if "metric_type" not in data:
        raise InputError("Say what it measures: --flow, --measure, --regex, --pauses or --ends.")
    if isinstance(flow := data.get("ivr_flow"), dict):
        data.setdefault("metric_name", flow.get("name"))


def _created(station: Station, metric: Stored[Metric], given: Data) -> str | None:
    if not metric.fields.is_flow:
        return None
    test_set = library.generate_test_set(station, metric.id, cover_edges=given["cover_edges"])
    return _generated(station, test_set)


def _generated(station: Station, test_set: Stored[TestSet]) -> str:
    name, count = test_set.fields.display_name, len(TEST_CASES.all(station.db, test_set.id))
    text = f"Generated the test set {name!r} ({test_set.id}), with {count} test cases."
    left = len(test_set.fields.test_set_metadata["not_verified"])
    return text + f" {left} edges or nodes are left out: see `dialproof flow paths`." * bool(left)


def _updated(station: Station, metric: Stored[Metric]) -> str | None:
    """A branch that was added to the flow would otherwise go untested without a word."""
    db = station.db
    own = [s for s in TEST_SETS.all(db) if s.fields.test_set_metadata.get("metric_id") == metric.id]
    if not (own and metric.fields.is_flow):
        return None
    flow, name = flow_of(metric.fields), own[-1].fields.display_name
    try:
        paths = [path_of(flow, case.fields) for case in TEST_CASES.all(db, own[-1].id)]
        if _covered(paths) >= _covered(plan_paths(flow, cover_edges=True).paths):
            return None
        fault = "leaves out some of the flow"
    except InputError:
        fault = "no longer fits the flow"
    return f"The test set {name!r} {fault}. Make a new one: dialproof metrics generate {metric.id}"


def _covered(paths: list[FlowPath]) -> set[object]:
    return {part for path in paths for part in (*path.nodes, *(id(m.edge) for m in path.moves))}


command = Resource(
    METRICS,
    "Manage metrics. One made from a flow file also gets a test set of its paths.",
    ('"Main menu"', "--flow menu.json", "--flow menu.json"),
    [
        Flag("--flow", _flow, "IVR Flow Adherence, from a flow file.", "FILE", Path),
        Flag(
            "--measure",
            _of_type("METRIC_METADATA_FIELD", "metadata_field_key"),
            f"slot.NAME, or one of {', '.join(MEASUREMENTS)}.",
            "KEY",
        ),
        Flag(
            "--regex",
            _of_type("METRIC_TRANSCRIPT_REGEX", "regex_pattern"),
            "A pattern that the transcript must hold.",
            "RE2",
        ),
        Flag(
            "--absent/--present",
            lambda absent: {"match_mode": "absence" if absent else "presence"},
            "Whether the pattern must be absent instead.",
        ),
        Flag(
            "--pauses",
            _of_type("METRIC_PAUSE_ANALYSIS", "min_pause_duration_seconds"),
            "Count the pauses of at least this length.",
            "SECONDS",
            float,
        ),
        Flag(
            "--ends",
            _of_type(END_REASON, "success_end_reasons"),
            "An end reason that passes, such as SCRIPT_COMPLETED.",
            "REASON",
            click.Choice(get_args(EndReason), case_sensitive=False),
            multiple=True,
        ),
        Flag("--target", _target, 'The values that pass, such as "<= 2.5".'),
        DESCRIPTION,
        TAG,
    ],
    {
        "Type": lambda db, metric: metric.fields.metric_type.removeprefix("METRIC_"),
        "Target": lambda db, metric: metric.fields.target_condition,
    },
    _complete,
    _created,
    _updated,
).group()
options.cover_edges(command.commands["create"])


@command.command()
@click.argument("name")
@options.cover_edges
@options.as_json
@options.config
def generate(name: str, cover_edges: bool, as_json: bool, config_file: Path | None) -> None:
    """Make a new test set from the paths of a metric's flow.

    An earlier test set stays as it is, and so do the templates that use it.

    Example: dialproof metrics generate "Main menu"
    """
    with opened(config_file) as station:
        metric = named(station.db, METRICS, name)
        test_set = library.generate_test_set(station, metric.id, cover_edges=cover_edges)
        print_json(document(test_set)) if as_json else say(_generated(station, test_set))


@command.command()
@click.argument("name")
@options.as_json
@options.config
def approved(name: str, as_json: bool, config_file: Path | None) -> None:
    """Show the approved recordings of a flow's prompts.

    Example: dialproof metrics approved "Main menu"
    """
    with opened(config_file) as station:
        prompts = approvals.approved_of(station, named(station.db, METRICS, name).id)
    if as_json:
        return print_json(prompts)
    rows = ((prompt.node, prompt.number, prompt.audio) for prompt in prompts)
    print_table(("Node", "Number", "Recording"), rows, empty="No approved recordings.")


@command.command()
@click.argument("name")
@click.argument("node")
@options.config
def withdraw(name: str, node: str, config_file: Path | None) -> None:
    """Delete a node's approved recordings, so that it is judged by its words again.

    Example: dialproof metrics withdraw "Main menu" billing
    """
    with opened(config_file) as station:
        approvals.withdraw(station, named(station.db, METRICS, name).id, node)
    say(f"{node!r} no longer has an approved recording.")
