"""One simulation with a chat agent."""

import asyncio
import time
from typing import Any

from dialproof.daemon.runs.configuration import Configuration
from dialproof.daemon.runs.expectations import language_model, values_of, variables_of
from dialproof.daemon.runs.queue import Job
from dialproof.daemon.runs.station import Station
from dialproof.daemon.store.resources import Agent, TestCase
from dialproof.daemon.store.secrets import read_secret
from dialproof.drivers.chat.http import HttpChat
from dialproof.drivers.chat.settings import secrets_in
from dialproof.ivr.errors import ModelError
from dialproof.ivr.metrics.judge import NO_MODEL
from dialproof.ivr.record.call import CallRecord
from dialproof.ivr.talk.callers import Caller, Improviser, Script
from dialproof.ivr.talk.chat import Chatting, new_record
from dialproof.ivr.text.placeholders import fill, fill_all


def chat_with(agent: Agent, own: dict[str, Any], mocks: dict[str, Any], **more: Any) -> HttpChat:
    """`own` are the case's variables, and `more` further placeholders. It reads secrets."""
    values = values_of(agent, own)
    prompt = fill(agent.prompt or "", values)
    values |= {"variables": variables_of(agent, own), "mock_tool_results": fill_all(mocks, values)}
    values |= {"prompt": prompt, "simulation_id": more["simulation_output_id"], **more}
    names = secrets_in(agent.metadata.headers)
    secrets = {name: read_secret(name, "The agent") for name in names}
    return HttpChat(str(agent.chat_url), agent.metadata, values, secrets, prompt)


def caller_of(station: Station, tested: Configuration, case: TestCase) -> Caller:
    values = values_of(tested.agent, case.attributes)
    if case.script_turns:
        return Script(fill(line, values) for line in case.lines)
    if not (model := language_model(station.settings)):
        raise ModelError(f"{NO_MODEL} The case needs one to play the caller.")
    brief, persona = fill(case.input_str, values), fill(tested.persona.persona_prompt or "", values)
    brief += "".join(f"\nYour {name}: {value}" for name, value in case.attributes.items())
    return Improviser(model, brief, persona, is_transcript=case.input_type == "TRANSCRIPT")


async def hold_chat(station: Station, tested: Configuration, job: Job) -> CallRecord:
    chat = await asyncio.to_thread(
        chat_with,
        *(tested.agent, job.case.attributes, job.case.mock_tool_results),
        simulation_output_id=job.simulation_id,
        run_id=job.run_id,
        persona=tested.persona.model_dump(mode="json"),
    )
    caller, began = caller_of(station, tested, job.case), time.monotonic()
    mocks = chat.values["mock_tool_results"]
    chatting = Chatting(chat, new_record(), mocks, lambda: time.monotonic() - began)
    agent_first = tested.persona.conversation_initiation == "wait_for_user"
    limit_s = station.settings.dialling.max_call_minutes * 60
    await chatting.run(caller, limit_s, agent_first=agent_first)
    return chatting.record
