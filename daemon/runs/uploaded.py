"""Conversations that took place elsewhere. Each is a run of one simulation, graded like any."""

import asyncio
from datetime import datetime
from importlib.metadata import version
from typing import Any, Literal

import numpy as np
from pydantic import Field

from dialproof.daemon.runs.configuration import Configuration, check_storable
from dialproof.daemon.runs.expectations import language_of
from dialproof.daemon.runs.launch import queue_run
from dialproof.daemon.runs.listening import listening_tester, transcribe
from dialproof.daemon.runs.station import Station
from dialproof.daemon.store.errors import Invalid, parse
from dialproof.daemon.store.kinds import AGENTS, METRICS, Stored
from dialproof.daemon.store.resources import (
    Agent,
    Id,
    Ids,
    Json,
    Launch,
    Persona,
    TestCase,
    TestSet,
)
from dialproof.daemon.store.runs import Simulation, simulations_of
from dialproof.daemon.store.uploads import get_upload, sound_of
from dialproof.drivers.chat.wire import turns_in
from dialproof.drivers.posting import Unreadable
from dialproof.ivr.audio.ear import pieces_of
from dialproof.ivr.audio.pcm import Pcm, seconds
from dialproof.ivr.metrics.assertion import Assertion
from dialproof.ivr.metrics.definition import Fields, Name, Tags
from dialproof.ivr.record.call import CallRecord, Recording
from dialproof.ivr.record.conversation import Conversation, Turn
from dialproof.ivr.talk.timing import measure_timing, span_of, turns_of

# In place of what an upload lacks, in the shapes that clients insist on.
NO_ID, NO_TEST_SET = "0" * 22, "0" * 8
_SHORTEST_S = 5


class Message(Fields):
    role: Literal["user", "assistant", "system", "tool"]
    content: str = ""
    start_time: float | None = Field(default=None, ge=0, le=86_400)
    end_time: float | None = Field(default=None, ge=0, le=86_400)
    tool_calls: list[Json] = []
    tool_call_id: Name | None = None


class Submission(Fields):
    transcript: list[Message] = Field(default=[], max_length=5000)
    upload_id: Id | None = None
    audio_url: str | None = Field(default=None, max_length=4000)
    metrics: Ids = []
    assertions: list[Assertion] = Field(default=[], max_length=100)
    agent_id: Id | None = None
    external_conversation_id: Name | None = None
    occurred_at: datetime | None = None
    metadata: Json = {}
    tags: Tags = []


def submit(station: Station, given: Submission, user_name: str | None = None) -> Simulation:
    """An `audio_url` must have been fetched, and stand as `upload_id`."""
    db = station.db
    check_storable(given)
    if not (given.transcript or given.upload_id):
        raise Invalid(("transcript", "Give a transcript, audio, or both."))
    audio = get_upload(db, given.upload_id, "audio", "upload_id") if given.upload_id else None
    if audio and (audio.seconds or 0) < _SHORTEST_S:
        raise Invalid(("upload_id", f"The audio must last from {_SHORTEST_S} s to an hour."))
    messages = [message.model_dump(exclude_defaults=True) for message in given.transcript]
    if given.transcript and not _turns(messages):
        raise Invalid(("transcript", "Neither the user nor the assistant says anything in it."))
    name = given.external_conversation_id or "Uploaded conversation"
    agent = Agent(display_name="Uploads")
    agent = AGENTS.get(db, given.agent_id, "agent_id").fields if given.agent_id else agent
    tested = Configuration(
        dialproof=version("dialproof"),
        agent=agent,
        persona=Persona(name="A real caller"),
        test_set=TestSet(display_name=name[:100]),
        metrics={
            k: METRICS.get(db, k, "metrics").fields for k in given.metrics or agent.metric_ids
        },
        other_flows={},
        settings={},
        is_upload=True,
    )
    about = given.model_dump(mode="json", include={"external_conversation_id", "occurred_at"})
    case = TestCase(
        test_set_id=NO_TEST_SET,
        input_str=name,
        input_type="TRANSCRIPT",
        assertions=given.assertions,
        attributes=given.metadata,
        audio_upload_id=given.upload_id,
        simulation_metadata_input={"transcript": messages, **about},
    )
    ids = {"agent_id": given.agent_id or NO_ID, "persona_id": NO_ID, "test_set_id": NO_TEST_SET}
    metadata = {"tags": given.tags, "created_by": user_name}
    launch = parse(Launch, {**ids, "metric_ids": list(tested.metrics), "metadata": metadata})
    run = queue_run(db, launch, {None: tested}, [Stored(NO_ID, "", "", case)], "upload")
    return simulations_of(db, run.id)[0]


def _turns(messages: list[dict[str, Any]]) -> list[Turn]:
    try:
        turns = turns_in(messages)
    except Unreadable as exc:
        raise Invalid(("transcript", f"It {exc}.")) from exc
    asked = 0
    for turn in turns:
        if turn.role == "user":
            asked = turn.end_sample
        elif turn.content:
            if 0 < asked <= turn.start_sample:
                turn.latency_seconds = round(seconds(turn.start_sample - asked), 3)
            asked = 0
    return turns


async def read_upload(
    station: Station, tested: Configuration, case: TestCase
) -> tuple[CallRecord, Recording | None]:
    """A transcript that came with it is believed. Timing is measured from stereo sound, if any."""
    turns = _turns(case.simulation_metadata_input["transcript"])
    talk = Conversation(turns=turns, sees_tools=any(turn.tool_calls for turn in turns))
    record = CallRecord(path=[], inputs=[], walk=[], verdict="pass", conversation=talk)
    end = max((turn.end_sample for turn in turns), default=0)
    record.line_seconds = max(seconds(end), 0.01)
    record.sounds = [
        (t.start_sample, t.end_sample) for t in turns if t.role != "user" and t.content
    ]
    if all(turn.end_sample for turn in turns if turn.content) and end:
        measure_timing(record, [(t.start_sample, t.end_sample) for t in turns if t.role == "user"])
    if not case.audio_upload_id:
        return record, None
    channels = await asyncio.to_thread(sound_of, station.db, case.audio_upload_id, apart=True)
    is_stereo = len(channels) == 2 and not np.array_equal(channels[0], channels[1])
    agent, caller = channels if is_stereo else (channels[0], np.zeros_like(channels[0]))
    talk.medium, record.line_seconds = "voice", seconds(len(agent))
    if not turns:
        await _transcribe(station, tested, record, agent, caller)
    if is_stereo:
        record.sounds, theirs = [await asyncio.to_thread(_sounds, pcm) for pcm in (agent, caller)]
        measure_timing(record, theirs)
    elif not turns:
        talk.mixes_speakers = True
        record.notes.append("It has one channel, so all of it stands as the agent's.")
    return record, Recording(agent, caller, agent)


def _sounds(pcm: Pcm) -> list[tuple[int, int]]:
    return [span_of(piece) for piece in pieces_of(pcm)]


async def _transcribe(
    station: Station, tested: Configuration, record: CallRecord, agent: Pcm, caller: Pcm
) -> None:
    model = tested.agent.metadata.model
    tester = await asyncio.to_thread(listening_tester, station, language_of(tested), model)
    speech = await transcribe(tester, agent, "assistant")
    speech += await transcribe(tester, caller, "user") if caller.any() else []
    if record.conversation and (recogniser := tester.grader.recogniser):
        record.conversation.turns, record.conversation.is_transcribed = turns_of(speech), True
        record.engine, record.model = recogniser.engine, recogniser.model
