"""Generated test sets that their flow has outgrown, and bringing one up to date in place."""

from collections import defaultdict
from dataclasses import dataclass, field

from dialproof.daemon.runs.configuration import flow_of
from dialproof.daemon.runs.launch import path_of
from dialproof.daemon.runs.station import Station
from dialproof.daemon.service import library
from dialproof.daemon.service.flows import get_flow, plan_of
from dialproof.daemon.store.database import Database
from dialproof.daemon.store.errors import Invalid, parse
from dialproof.daemon.store.kinds import TEMPLATES, TEST_CASES, TEST_SETS, Stored
from dialproof.daemon.store.resources import TestCase, TestSet
from dialproof.ivr.errors import InputError
from dialproof.ivr.flow.model import Flow
from dialproof.ivr.flow.paths import Path

Case = Stored[TestCase]


@dataclass
class Changes:
    """What would bring a set up to date."""

    covers_edges: bool
    not_verified: list[str]
    kept: list[Case] = field(default_factory=list)
    added: list[Path] = field(default_factory=list)
    # The same nodes, by other inputs.
    rewritten: list[tuple[Case, Path]] = field(default_factory=list)
    removed: list[Case] = field(default_factory=list)
    # They cannot be run, and we cannot mend them: most were written by hand.
    broken: list[Case] = field(default_factory=list)
    # The names of templates that pick single cases of the set, and so take no new ones.
    picking: list[str] = field(default_factory=list)

    @property
    def are_needed(self) -> bool:
        return bool(self.added or self.rewritten or self.removed)

    def __str__(self) -> str:
        parts = ("kept", "added", "rewritten", "removed")
        return "Test cases: " + ", ".join(f"{len(getattr(self, p)):,} {p}" for p in parts) + "."

    @property
    def warnings(self) -> list[str]:
        return [
            f"The test case {case.fields.input_str[:80]!r} does not fit the flow, "
            "so the set cannot run. Correct or delete it."
            for case in self.broken[:5]
        ] + [
            f"The template {name!r} picks single cases. Add the new ones to it."
            for name in self.picking
        ]


def generated_from(db: Database, metric_id: str) -> list[Stored[TestSet]]:
    sets = TEST_SETS.all(db)
    return [s for s in sets if s.fields.test_set_metadata.get("metric_id") == metric_id]


def changes_to(
    db: Database, flow: Flow, test_set: Stored[TestSet], *, cover_edges: bool = False
) -> Changes:
    cover_edges = cover_edges or test_set.fields.test_set_metadata.get("cover_edges") is True
    plan, cover_edges = plan_of(flow, cover_edges=cover_edges)
    changes, planned = Changes(cover_edges, plan.not_verified), {_key(p) for p in plan.paths}
    cases, covered = TEST_CASES.all(db, test_set.id), set()
    stale: dict[tuple[str, ...], list[Case]] = defaultdict(list)
    for case in cases:
        try:
            path = path_of(flow, case.fields)
        except InputError:
            nodes = tuple(case.fields.expected_nodes)
            (stale[nodes] if nodes else changes.broken).append(case)
            continue
        # What was an end may have become a menu. A case that somebody has edited stays even so.
        is_whole = _key(path) in planned or path.steps[-1].node.terminal
        if is_whole or case.fields != _case(test_set.id, path):
            changes.kept.append(case)
            covered |= _parts(path, by_edge=cover_edges)
        else:
            changes.removed.append(case)
    for path in plan.paths:
        if not _parts(path, by_edge=cover_edges) <= covered:
            _provide(changes, path, stale[tuple(path.nodes)])
    changes.removed += [case for left in stale.values() for case in left]
    ids = {case.id for case in cases}
    changes.picking = [
        template.fields.display_name
        for template in (TEMPLATES.all(db) if changes.added else ())
        if ids.intersection(template.fields.test_case_ids or ())
    ]
    return changes


def _provide(changes: Changes, path: Path, stale: list[Case]) -> None:
    """`stale` are the cases with the path's nodes that cannot be run."""
    script = _case("any", path).script_turns if stale else None
    if same := next((case for case in stale if case.fields.script_turns == script), None):
        stale.remove(same)
        changes.broken.append(same)
    elif stale:
        changes.rewritten.append((stale.pop(0), path))
    else:
        changes.added.append(path)


def bring_up_to_date(
    station: Station, metric_id: str, test_set_id: str, *, cover_edges: bool = False
) -> Changes:
    """The set keeps its id, so templates and schedules follow."""
    db = station.db
    with db.write():
        flow, test_set = flow_of(get_flow(db, metric_id).fields), TEST_SETS.get(db, test_set_id)
        metadata = test_set.fields.test_set_metadata
        if metadata.get("metric_id") != metric_id:
            raise Invalid(("test_set_id", "The test set was not generated from this flow."))
        changes = changes_to(db, flow, test_set, cover_edges=cover_edges)
        for case in changes.removed:
            TEST_CASES.remove(db, case.id)
        for case, path in changes.rewritten:
            new = _case(test_set_id, path)
            script = {key: getattr(new, key) for key in ("script_turns", "input_type")}
            # A generated name shows the old inputs. One that somebody chose stays.
            if case.fields.input_str.startswith((f"{path.nodes[0]} [", f"{path.nodes[0]} > ")):
                script["input_str"] = new.input_str
            TEST_CASES.put(db, case.id, case.fields.model_copy(update=script))
        for path in changes.added:
            TEST_CASES.add(db, _case(test_set_id, path))
        origin = library.origin(metric_id, changes.not_verified, cover_edges=changes.covers_edges)
        library.update(station, TEST_SETS, test_set_id, {"test_set_metadata": metadata | origin})
        return changes


def _case(test_set_id: str, path: Path) -> TestCase:
    return parse(TestCase, {"test_set_id": test_set_id, **path.test_case()})


def _links(path: Path) -> list[object]:
    # Waiting out a time-out makes up an edge each time, so only inputs go by their identity.
    edges = (step.move.edge if step.move else None for step in path.steps[1:])
    return [
        (source, destination, edge and (id(edge) if edge.input else edge.event))
        for source, destination, edge in zip(path.nodes, path.nodes[1:], edges, strict=False)
    ]


def _key(path: Path) -> object:
    """The same for any words or digits that take the same edges."""
    return path.nodes[0], *_links(path)


def _parts(path: Path, *, by_edge: bool) -> set[object]:
    return {path.nodes[0], *_links(path)} if by_edge else {_key(path)}
