"""`dialproof agents`: the phone systems and agents to test."""

from dialproof.daemon.cli.flags import TAG, Data, Flag
from dialproof.daemon.cli.resources import Resource
from dialproof.daemon.store.kinds import AGENTS, METRICS
from dialproof.daemon.store.resources import CHAT, number_fields

_HOURS = "metadata.opening_hours"


def _opening_hours(lines: list[str]) -> Data:
    return {f"{_HOURS}.open": lines} if lines else {_HOURS: None}


def _chat(url: str | None) -> Data:
    return {"model_type": CHAT if url else None, "metadata.chat_endpoint": url}


command = Resource(
    AGENTS,
    "Manage the phone systems and agents to test.",
    ('"Main line"', "--number 5550100", "--line modem1"),
    [
        Flag("--number", number_fields, "The number, extension or sip: address to dial.", "N"),
        Flag("--chat", _chat, "The address of a chat agent, in place of a number.", "URL"),
        Flag("--prompt", "prompt", "Its prompt, which each run records the version of."),
        Flag("--line", "metadata.lines", "Dial only on this line.", "NAME", multiple=True),
        Flag("--model", "metadata.model", "A model's name or folder, or `none`.", "M"),
        Flag("--fast/--no-fast", "metadata.fast", "Hear a long prompt once, then type ahead."),
        Flag("--metric", "metric_ids", "A metric for its runs.", multiple=True, kind=METRICS),
        Flag("--open", _opening_hours, 'Such as "Mon-Fri 9:00-17:30".', "HOURS", multiple=True),
        Flag("--time-zone", f"{_HOURS}.time_zone", "That of its opening hours.", "ZONE"),
        Flag("--country", f"{_HOURS}.country", "Whose public holidays it keeps.", "CODE"),
        Flag("--closed-metric", f"{_HOURS}.closed_metric_id", "The flow when shut.", kind=METRICS),
        TAG,
    ],
    {
        "Number": lambda db, agent: agent.fields.address,
        "Lines": lambda db, agent: (
            "" if agent.fields.is_chat else ", ".join(agent.fields.metadata.lines) or "any"
        ),
        "Tags": lambda db, agent: ", ".join(agent.fields.tags),
    },
).group()
