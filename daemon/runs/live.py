"""Live calls: each takes a line from the daemon's pool, and passes the same gate as any call."""

import asyncio
import logging
import sqlite3
from dataclasses import dataclass, field, replace
from typing import Protocol

from pydantic import BaseModel, ConfigDict, Field

from dialproof.daemon.runs.drafting import draft_call
from dialproof.daemon.runs.engines import shared_recogniser
from dialproof.daemon.runs.finish import keep_audio
from dialproof.daemon.runs.live_pace import Lockstep, RealTime
from dialproof.daemon.runs.pool import LinePool, Port
from dialproof.daemon.runs.prepare import choose_recogniser, make_tester
from dialproof.daemon.runs.station import Station
from dialproof.daemon.store import center
from dialproof.daemon.store.center import StoredDraft
from dialproof.daemon.store.errors import NotNow
from dialproof.drivers.line.waiting import uninterrupted
from dialproof.ivr.audio.pcm import Pcm, seconds
from dialproof.ivr.dialling.cleared import Cleared
from dialproof.ivr.dialling.number import read_number
from dialproof.ivr.errors import DialproofError, EngineError, InputError, LineError
from dialproof.ivr.flow.dialogue import Entry
from dialproof.ivr.flow.model import Flow, Node
from dialproof.ivr.record.call import Recording
from dialproof.ivr.walker.live import Listener, LiveCall
from dialproof.ivr.walker.tester import Tester

_LOG = logging.getLogger(__name__)
_STOPPED = "dialproof was stopped."


class Order(BaseModel):
    """What the user asks for. With no `draft`, the call begins one called `name`."""

    model_config = ConfigDict(str_strip_whitespace=True, extra="forbid")

    number: str = Field(min_length=1)
    line: str = Field(default="", max_length=200)
    draft: str = Field(default="", max_length=200)
    name: str = Field(default="", max_length=200)
    language: str = Field(default="", max_length=35)


class Caller(Listener, Protocol):
    def progress(self, text: str) -> None: ...

    def warn(self, text: str) -> None: ...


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
        return next((f"Test Center: {c.user_name}" for c in self._calls if c.port is port), None)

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
        self.port: Port | None = None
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
        if not (self._call and self.port) or self._talking.cancelling():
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
        numbers, tester = await asyncio.to_thread(self._prepare)
        await self._calls.ready.wait()
        if not any(port.is_free for port in numbers):
            self._caller.progress("Waiting for a free line")
        async with self._calls.pool.lease(numbers) as port:
            self.port = port
            try:
                # The rules may have been reloaded during the wait.
                numbers[port] = self._station.gate.clear(self._order.number, port.settings)
                await uninterrupted(self._admit(port))
                self._caller.progress(f"Calling on {port.settings.name}")
                pace = Lockstep() if tester.lockstep else RealTime()
                self._call = LiveCall(port.line, tester, self._caller, pace)
                try:
                    return await self._call.run(numbers[port])
                finally:
                    await uninterrupted(port.line.hang_up())
            except LineError as exc:
                port.fault = str(exc)
                raise
            finally:
                self.port = None

    def _prepare(self) -> tuple[dict[Port, Cleared], Tester]:
        station, order = self._station, self._order
        numbers = self._cleared()
        number = read_number(order.number)
        if order.draft:
            target = center.get_draft(station.db, order.draft)
        else:
            target = center.new_draft(order.name or f"Menu of {number}"[:200], order.language)
        self._target = replace(target, number=number)
        try:
            language, nodes = target.draft.language, (Node(id="call", prompt=""),)
            flow = Flow(language=language, start_node="call", nodes=nodes)
        except ValueError:
            raise InputError("Write the language as a code, such as en or de.") from None
        cause = f"No speech model knows the language {language!r}. See `dialproof models list`."
        try:
            model, data = station.settings.model, station.data_dir
            recogniser = choose_recogniser(model, flow, [], data, shared_recogniser)
        except EngineError as exc:
            recogniser, cause = None, str(exc)
        if recogniser is None:
            self._caller.warn(f"This call has no transcript, so it drafts nothing. {cause}")
        tester = make_tester(flow, [], recogniser, station.settings, station.data_dir)
        return numbers, replace(tester, lockstep=self._calls.lockstep)

    def _cleared(self) -> dict[Port, Cleared]:
        """What each line that may take the call would dial."""
        order, gate = self._order, self._station.gate
        ports = [port for port in self._calls.pool.ports if order.line in ("", port.settings.name)]
        if not ports:
            named = f" named {order.line!r}" if order.line else ""
            raise InputError(f"No line{named} is configured. `dialproof doctor` finds the lines.")
        numbers, refusals = {}, []
        for port in ports:
            try:
                numbers[port] = gate.clear(order.number, port.settings)
            except InputError as exc:
                refusals.append(exc)
        if not numbers:
            raise refusals[0]
        return numbers

    async def _admit(self, port: Port) -> None:
        def admit() -> str:
            station, number = self._station, read_number(self._order.number)
            if why := station.disk_fault() or station.gate.admit():
                raise NotNow(f"Not dialled: {why}.")
            return center.begin_call(station.db, number, self.user_name, port.settings.name)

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
