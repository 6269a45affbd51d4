"""Live calls: each takes a line from the daemon's pool, and passes the same gate as any call."""

import asyncio
import contextlib
import logging
import sqlite3
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

from dialproof.daemon.runs.bridge import Ear, bridge
from dialproof.daemon.runs.chats import agent_values
from dialproof.daemon.runs.drafting import draft_call
from dialproof.daemon.runs.finish import keep_audio
from dialproof.daemon.runs.listening import listening_tester
from dialproof.daemon.runs.live_order import Order, check_order, lines_for
from dialproof.daemon.runs.live_pace import Lockstep, RealTime
from dialproof.daemon.runs.pool import LinePool, Port
from dialproof.daemon.runs.prepare import NO_MODEL
from dialproof.daemon.runs.station import Station
from dialproof.daemon.runs.voice_calls import socket_to
from dialproof.daemon.store import center
from dialproof.daemon.store.center import StoredDraft
from dialproof.daemon.store.errors import NotNow
from dialproof.daemon.store.resources import Agent
from dialproof.drivers.line.waiting import uninterrupted
from dialproof.drivers.websocket.line import NO_NUMBER, SocketLine
from dialproof.ivr.audio.pcm import Pcm, seconds
from dialproof.ivr.dialling.cleared import Cleared
from dialproof.ivr.dialling.number import read_number
from dialproof.ivr.errors import DialproofError, EngineError, InputError, LineError
from dialproof.ivr.flow.dialogue import Entry
from dialproof.ivr.grading.visit import Grader
from dialproof.ivr.ports import AgentFault, Line
from dialproof.ivr.record.call import Recording
from dialproof.ivr.walker.live import Listener, LiveCall
from dialproof.ivr.walker.tester import Tester

_LOG = logging.getLogger(__name__)
_STOPPED = "dialproof was stopped."


class Caller(Listener, Protocol):
    def progress(self, text: str) -> None: ...

    def warn(self, text: str) -> None: ...


class Unattended:
    """For a call that no browser follows. It goes into the history all the same."""

    def sound(self, pcm: Pcm) -> None: ...

    def entry(self, entry: Entry) -> None: ...

    def progress(self, text: str) -> None: ...

    def warn(self, text: str) -> None:
        _LOG.warning("%s", text)


@dataclass
class Ended:
    text: str
    # Our equipment failed, or the call was refused. The phone system is not to blame.
    is_fault: bool = False
    call_id: str | None = None
    draft_id: str | None = None
    notes: list[str] = field(default_factory=list)


class LiveCalls:
    def __init__(self, station: Station, pool: LinePool, lockstep: bool) -> None:
        self.station = station
        self.pool = pool
        self.lockstep = lockstep
        # Set once the pool has opened its lines.
        self.ready = asyncio.Event()
        self._calls: set[Placed] = set()
        self._is_closed = False

    def place(self, order: Order, user_name: str, caller: Caller) -> "Placed":
        if self._is_closed:
            raise NotNow(_STOPPED)
        self._calls.add(placed := Placed(self, order, user_name, caller))
        placed.ended.add_done_callback(lambda _: self._calls.discard(placed))
        return placed

    def doing(self, port: Port) -> str | None:
        return next((f"Test Center: {c.user_name}" for c in self._calls if port in c.ports), None)

    def is_live(self, call_id: str) -> bool:
        """Any thread may ask."""
        return any(placed.call_id == call_id for placed in self._calls.copy())

    async def close(self) -> None:
        """Hangs every call up, and stores it."""
        self._is_closed = True
        for placed in self._calls:
            placed.hang_up(_STOPPED)
        await asyncio.gather(*(placed.ended for placed in self._calls))


class Placed:
    """One call, from the wait for a line until it is in the history. Never cancel `ended`."""

    def __init__(self, calls: LiveCalls, order: Order, user_name: str, caller: Caller) -> None:
        self.user_name = user_name
        self.ports: list[Port] = []
        self.call_id: str | None = None
        self._calls = calls
        self._station = calls.station
        self._order = order
        self._caller = caller
        self._call: LiveCall | None = None
        self._target: StoredDraft | None = None
        self._why = _STOPPED
        self._talking = asyncio.create_task(self._talk())
        self.ended = asyncio.create_task(self._end())

    def press(self, key: str, *, private: bool) -> None:
        if not self._call or self._talking.done() or self._talking.cancelling():
            raise InputError("The key was not sent: no call is up.")
        self._call.press(key, private=private)

    def speak(self, pcm: Pcm) -> None:
        if self._call:
            self._call.speak(pcm)

    def hang_up(self, why: str) -> None:
        # A second cancel would cut the hanging up short.
        if not self._talking.cancelling() and self._talking.cancel():
            self._why = why

    async def _talk(self) -> str:
        order, caller = self._order, self._caller
        agent, tester = await asyncio.to_thread(self._prepare)
        if not (agent and order.number):
            async with self._far_end(agent) as (line, number):
                return await self._run(self._begin(line, tester, caller), line, number)
        to_person, to_agent = Ear(caller), Ear()
        async with self._leased(order.number, [order.line] * bool(order.line)) as (own, own_number):
            # The agent's call has both sides, so this one needs no transcript.
            deaf = replace(tester, grader=Grader(tester.grader.flow, None, tester.grader.approved))
            person = to_person.other = self._live(own, deaf, to_agent)

            async def reach_agent() -> str:
                async with self._far_end(agent) as (line, number):
                    to_agent.other = self._begin(line, tester, to_person)
                    return await self._run(to_agent.other, line, number)

            return await bridge(person, self._run(person, own, own_number), reach_agent)

    def _live(self, line: Line, tester: Tester, listener: Listener) -> LiveCall:
        tester = replace(tester, lockstep=self._calls.lockstep and not isinstance(line, SocketLine))
        return LiveCall(line, tester, listener, Lockstep() if tester.lockstep else RealTime())

    def _begin(self, line: Line, tester: Tester, listener: Listener) -> LiveCall:
        self._call = self._live(line, tester, listener)
        return self._call

    async def _run(self, call: LiveCall, line: Line, number: Cleared) -> str:
        try:
            return await call.run(number)
        except AgentFault as exc:
            return str(exc)
        except LineError as exc:
            self._mark(line, exc)
            raise
        finally:
            try:
                await uninterrupted(line.hang_up())
            except LineError as exc:
                self._mark(line, exc)
                raise

    def _mark(self, line: Line, fault: LineError) -> None:
        for port in (port for port in self.ports if port.line is line):
            port.fault = str(fault)

    @contextlib.asynccontextmanager
    async def _far_end(self, agent: Agent | None) -> AsyncIterator[tuple[Line, Cleared]]:
        order = self._order
        if agent and agent.is_socket:
            await uninterrupted(self._admit(agent.display_name, SocketLine.name, is_dialled=False))
            values = agent_values(agent, order.variables, str(self.call_id))
            self._caller.progress(f"Calling {agent.display_name}")
            yield await asyncio.to_thread(socket_to, agent, values), NO_NUMBER
            return
        number = str(agent.number) if agent else order.number
        names = agent.metadata.lines if agent else [order.line] * bool(order.line)
        async with self._leased(number, names) as leased:
            yield leased

    @contextlib.asynccontextmanager
    async def _leased(
        self, number: str, names: Sequence[str]
    ) -> AsyncIterator[tuple[Line, Cleared]]:
        ports = [port for port in self._able(number, names) if port not in self.ports]
        await self._calls.ready.wait()
        if not any(port.is_free for port in ports):
            if self.ports:
                raise NotNow("No second line is free to call the agent on.")
            self._caller.progress("Waiting for a free line")
        async with self._calls.pool.lease(ports) as port:
            self.ports.append(port)
            try:
                # The rules may have been reloaded during the wait.
                cleared = self._station.gate.clear(number, port.settings)
                await uninterrupted(self._admit(read_number(number), port.settings.name))
                self._caller.progress(f"Calling on {port.settings.name}")
                yield port.line, cleared
            finally:
                self.ports.remove(port)

    def _able(self, number: str, names: Sequence[str]) -> list[Port]:
        """The lines that may dial it."""
        ports = [p for p in self._calls.pool.ports if not names or p.settings.name in names]
        able = lines_for(self._station, number, [port.settings for port in ports], names)
        return [port for port in ports if port.settings in able]

    def _prepare(self) -> tuple[Agent | None, Tester]:
        station, order = self._station, self._order
        agent = check_order(station, order)
        if agent:
            language, model = agent.language or "en", agent.metadata.model
        else:
            number = read_number(order.number)
            name = order.name or f"Menu of {number}"[:200]
            target = (
                center.get_draft(station.db, order.draft)
                if order.draft
                else center.new_draft(name, order.language)
            )
            self._target = replace(target, number=number)
            language, model = target.draft.language, None
        cause = f"No speech model knows the language {language!r}. See `dialproof models list`."
        try:
            tester = listening_tester(station, language, model)
        except EngineError as exc:
            tester, cause = listening_tester(station, language, NO_MODEL), str(exc)
        if tester.grader.recogniser is None:
            self._caller.warn(f"This call has no transcript, so it drafts nothing. {cause}")
        return agent, tester

    async def _admit(self, number: str, line_name: str, *, is_dialled: bool = True) -> None:
        def admit() -> str:
            station = self._station
            if why := station.disk_fault() or (is_dialled and station.gate.admit()):
                raise NotNow(f"Not dialled: {why}.")
            return self.call_id or center.begin_call(station.db, number, self.user_name, line_name)

        self.call_id = await asyncio.to_thread(admit)

    async def _end(self) -> Ended:
        await asyncio.wait([self._talking])
        if self._talking.cancelled():
            ended = Ended(self._why)
        elif error := self._talking.exception():
            ended = Ended(_describe(error), is_fault=True)
        else:
            ended = Ended(self._talking.result())
        ended.call_id = self.call_id
        if self.call_id:
            self._caller.progress("Saving the call")
            try:
                entries, recording = await self._call.finish() if self._call else ([], None)
                await asyncio.to_thread(self._store, ended, entries, recording)
            except Exception as exc:
                ended.notes.append(f"The call could not be stored. {_describe(exc)}")
        return ended

    def _store(self, ended: Ended, entries: list[Entry], recording: Recording | None) -> None:
        """The call first, so that no fault in drafting can lose it."""
        db, call_id, call = self._station.db, str(self.call_id), self._call
        audio = keep_audio(self._station, call_id, ended.notes, recording)
        center.end_call(
            db,
            call_id,
            entries,
            ending=ended.text,
            is_fault=ended.is_fault,
            line_seconds=seconds(call.now if call else 0),
            audio=audio,
        )
        if call and self._target:
            end_sample = None if call.far_end_ended else call.now
            ended.draft_id, notes = draft_call(db, self._target, entries, end_sample)
            ended.notes += notes
        center.note_call(db, call_id, ended.draft_id, ended.notes)


def _describe(error: BaseException) -> str:
    if isinstance(error, DialproofError):
        return str(error)
    if isinstance(error, sqlite3.OperationalError):
        return f"The store cannot be used just now: {error}. Check the disk."
    _LOG.error("A live call broke off", exc_info=error)
    return f"dialproof itself failed with {type(error).__name__}. See its log, and report it."
