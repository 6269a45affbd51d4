"""`dialproof test-cases`: the scripts of a test set."""

from dialproof.daemon.cli.flags import DESCRIPTION, TAG, Data, Flag
from dialproof.daemon.cli.options import pairs
from dialproof.daemon.cli.resources import Resource, label_of
from dialproof.daemon.runs.station import Station
from dialproof.daemon.service.names import only_one
from dialproof.daemon.service.scripts import read_assertion, read_turn, turn_text
from dialproof.daemon.store.database import Database
from dialproof.daemon.store.kinds import TEST_CASES, TEST_SETS, Stored
from dialproof.daemon.store.resources import TestCase
from dialproof.ivr.errors import InputError


def _script(turns: list[str]) -> Data:
    # The nodes that were expected belong to the old script.
    script = [read_turn(text.strip()) for text in turns]
    return {"input_type": "SCRIPT", "script_turns": script, "expected_output_json.nodes": []}


def _assertions(texts: list[str]) -> Data:
    try:
        return {"assertions": [read_assertion(text) for text in texts]}
    except ValueError as exc:
        raise InputError(f"--assert: {exc}") from exc


def _variables(items: list[str]) -> Data:
    return {"attributes": pairs(items)}


def _mocks(items: list[str]) -> Data:
    return {"mock_tool_results": pairs(items)}


def _shown(db: Database, case: Stored[TestCase]) -> str:
    return ", ".join(map(turn_text, case.fields.script_turns))


def _complete(station: Station, data: Data) -> None:
    if not data.get("test_set_id"):
        data["test_set_id"] = only_one(station.db, TEST_SETS, "--test-set").id


command = Resource(
    TEST_CASES,
    "Manage the test cases of a test set.",
    ('"Pay a bill"', "--test-set Smoke --turn 1 --turn 2#", '--turn 1 --turn "pay my bill"'),
    [
        Flag("--test-set", "test_set_id", "The test set that it is in.", kind=TEST_SETS),
        Flag("--turn", _script, "Keys, words to say, `wait`, or a <secret>.", multiple=True),
        Flag(
            "--expect",
            "expected_output_json.nodes",
            "Each node that the script must lead through.",
            "NODE",
            multiple=True,
        ),
        Flag("--assert", _assertions, 'Such as "tool_called lookup_order".', multiple=True),
        Flag("--behaviour", "expected_behaviors", "For a judge to check.", multiple=True),
        Flag("--var", _variables, "A {{variable}}'s value.", "NAME=VALUE", multiple=True),
        Flag("--mock", _mocks, "What a tool returns.", "TOOL=RESULT", multiple=True),
        Flag("--severity", "severity", "low, medium, high or critical.", "LEVEL"),
        TAG,
        DESCRIPTION,
    ],
    {
        "Turns": _shown,
        "Test set": lambda db, case: label_of(db, TEST_SETS, case.fields.test_set_id),
    },
    _complete,
).group()
