"""What the schedules test."""

import hashlib

from dialproof.daemon.store.database import Database
from dialproof.daemon.store.kinds import SCHEDULES, TEMPLATES, TEST_CASES
from dialproof.daemon.store.resources import Template, TestCase


def script_of(case: TestCase) -> str:
    """Names a path by what is dialled, so it stays the same in a test set generated again."""
    text = repr(([turn.turn for turn in case.script_turns], case.expected_nodes))
    return hashlib.sha256(text.encode()).hexdigest()[:24]


def scheduled_templates(db: Database, *, paused_too: bool = False) -> dict[str, Template]:
    """By the schedule's id."""
    return {
        schedule.id: template.fields
        for schedule in SCHEDULES.all(db)
        if schedule.fields.enabled or paused_too
        if (template := TEMPLATES.find(db, schedule.fields.run_template_id))
    }


def scheduled_scripts(db: Database, agent_id: str) -> set[str]:
    scripts: set[str] = set()
    for template in scheduled_templates(db, paused_too=True).values():
        chosen = set(template.test_case_ids or ())
        for test_set_id in template.test_set_ids if agent_id in template.agent_ids else ():
            cases = TEST_CASES.all(db, test_set_id)
            scripts |= {script_of(case.fields) for case in cases if not chosen or case.id in chosen}
    return scripts
