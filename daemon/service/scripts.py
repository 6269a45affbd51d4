"""A test case's turns as people type them: keys, words, `wait` or a <secret>."""

from typing import Any

from dialproof.daemon.runs.configuration import flow_of
from dialproof.daemon.runs.launch import path_of
from dialproof.daemon.store.database import Database
from dialproof.daemon.store.kinds import METRICS, TEST_SETS
from dialproof.daemon.store.resources import ScriptTurn, TestCase
from dialproof.ivr.audio.dtmf import is_keypad
from dialproof.ivr.errors import InputError


def read_turn(text: str) -> dict[str, Any]:
    """Quotes make words of what would be something else."""
    if len(text) > 2 and text[0] in '"“' and text[-1] in '"”':
        return {"type": "text", "text": text[1:-1]}
    if text.lower() == "wait":
        return {"type": "skip"}
    if text.startswith("<") and text.endswith(">"):
        return {"type": "dtmf", "secret": text[1:-1]}
    if is_keypad(keys := text.replace(" ", "")):
        return {"type": "dtmf", "digits": keys}
    return {"type": "text", "text": text}


def turn_text(turn: ScriptTurn) -> str:
    kind, text = turn.turn
    if kind == "speech":
        text = " ".join(text.split())
        return text if read_turn(text).get("text") == text else f'"{text}"'
    return f"<{text}>" if kind == "secret" else text or "wait"


def misfit(db: Database, case: TestCase) -> str | None:
    """Why the case cannot walk its test set's flow, in that flow's own context."""
    test_set = TEST_SETS.get(db, case.test_set_id).fields
    metric = METRICS.find(db, str(test_set.test_set_metadata.get("metric_id")))
    try:
        if metric and metric.fields.is_flow:
            path_of(flow_of(metric.fields), case)
    except InputError as exc:
        return str(exc)
    return None
