"""What a test case asks of its call, and what it needs to be run."""

from dataclasses import dataclass
from typing import Any

from dialproof.config.llm import Llm
from dialproof.config.settings import Settings
from dialproof.daemon.runs.configuration import Configuration
from dialproof.daemon.runs.station import Station
from dialproof.daemon.store.hours import Hours
from dialproof.daemon.store.resources import Agent, TestCase
from dialproof.daemon.store.secrets import read_secret
from dialproof.drivers.llm.client import Completions
from dialproof.ivr.errors import InputError, ModelError
from dialproof.ivr.metrics.assess import Expectations
from dialproof.ivr.metrics.definition import ASSERTIONS, BEHAVIOURS, BUILT_IN
from dialproof.ivr.ports import LanguageModel, M
from dialproof.ivr.text.placeholders import as_words, unfilled


@dataclass(frozen=True)
class _Configured:
    """Reads its token at each question, so that a missing one spoils only what needs the model."""

    settings: Llm

    async def answer(self, orders: str, material: str, shape: type[M], max_tokens: int = 600) -> M:
        try:
            name = self.settings.token_secret
            token = read_secret(name, "The language model") if name else ""
        except InputError as exc:
            raise ModelError(str(exc)) from exc
        return await Completions(self.settings, token).answer(orders, material, shape, max_tokens)


def language_model(settings: Settings) -> LanguageModel | None:
    return _Configured(settings.llm) if settings.llm.url else None


def variables_of(agent: Agent, own: dict[str, Any]) -> dict[str, Any]:
    """A case's own values outrank the agent's."""
    return {**agent.attributes, **agent.metadata.context, **own}


def values_of(agent: Agent, own: dict[str, Any]) -> dict[str, Any]:
    """For placeholders, which may also say whose value they want."""
    return {"agent": agent.attributes, "test_case": own, **variables_of(agent, own)}


def expectations_of(configuration: Configuration, case: TestCase, hours: Hours) -> Expectations:
    flow = configuration.flow_metric(hours)[1].ivr_flow if configuration.flow_metric_id else None
    language = str((flow or {}).get("language") or configuration.agent.language or "en")
    values = values_of(configuration.agent, case.attributes)
    code = language.replace("_", "-").partition("-")[0].lower()
    return Expectations(case.assertions, case.expected_behaviors, values, code)


def with_own_metrics(configuration: Configuration, case: TestCase) -> Configuration:
    """A menu is judged by its flow, so its cases' behaviours count only where a run names them."""
    named = [metric.case_field for metric in configuration.metrics.values()]
    # A metric of the user's own that judges the behaviours has its own target for them.
    are_judged = configuration.flow_metric_id or "expected_behaviors" in named
    own = {ASSERTIONS: case.assertions, BEHAVIOURS: not are_judged and case.expected_behaviors}
    added = {key: BUILT_IN[key] for key, is_wanted in own.items() if is_wanted}
    return configuration.model_copy(update={"metrics": {**configuration.metrics, **added}})


def check_case(station: Station, configuration: Configuration, case: TestCase) -> None:
    """Raises InputError, so that no case fails for a fault of its own."""
    texts = [as_words(dict(assertion)) for assertion in case.assertions]
    if not configuration.flow_metric_id:
        texts += [*case.lines, as_words(case.mock_tool_results)]
        _check_caller(station, case)
    values = values_of(configuration.agent, case.attributes)
    if missing := unfilled(" ".join(texts), values):
        raise InputError(f"It gives no value for {{{{{missing[0]}}}}}. Add it to its attributes.")


def _check_caller(station: Station, case: TestCase) -> None:
    if any(turn.secret for turn in case.script_turns):
        raise InputError("It sends a secret, which a conversation's transcript would keep.")
    if case.script_turns:
        return
    if case.input_type not in ("SCENARIO", "TRANSCRIPT"):
        raise InputError(f"It is of type {case.input_type}, and has no caller's lines to say.")
    if not station.settings.llm.url:
        raise InputError(
            f"A {case.input_type} needs a language model to play the caller. "
            "Set url under [llm], or give the case the caller's lines."
        )
