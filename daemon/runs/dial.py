"""Dials one path on one line, within the dialling rules and the rules for secrets."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass, replace

from dialproof.daemon.runs.gate import Gate
from dialproof.daemon.runs.pool import Port
from dialproof.daemon.store.secrets import Suspensions
from dialproof.drivers.websocket.menu_line import MenuLine
from dialproof.ivr.flow.paths import Path
from dialproof.ivr.record.call import CallRecord, Recording
from dialproof.ivr.walker.tester import Tester
from dialproof.ivr.walker.walk import Walk, blank_record


def not_dialled(path: Path | None, why: str, *, is_fault: bool) -> CallRecord:
    record = blank_record(path) if path else CallRecord(path=[], inputs=[], walk=[])
    record.why = why
    record.verdict, record.tester_fault = ("error", why) if is_fault else ("not_run", None)
    return record


@dataclass
class Socket:
    """In a port's place. It dials no number, so no dialling rule applies."""

    line: MenuLine
    fault: str | None = None


@dataclass(frozen=True)
class Dialler:
    tester: Tester
    number: str
    gate: Gate
    suspensions: Suspensions
    call_id: str = ""

    @contextlib.asynccontextmanager
    async def secrets_of(self, path: Path) -> AsyncIterator[None]:
        """Hold this around `dial`, and take it before the line, so that no line waits idle."""
        async with contextlib.AsyncExitStack() as stack:
            for name in sorted({name.lower() for name in path.secrets}):
                await stack.enter_async_context(self.suspensions.turn_with(name))
            yield

    async def dial(
        self, path: Path, port: Port | Socket, on_node: Callable[[str], None]
    ) -> tuple[CallRecord, Recording | None]:
        given_up: CallRecord | None = None
        while True:
            record, recording, redial = await self._once(path, port, on_node, given_up is None)
            if given_up:
                record.notes.insert(0, f"{given_up.why} The path was dialled again in full.")
                record.line_seconds += given_up.line_seconds
            if not redial or port.fault:
                return record, recording
            given_up = record

    async def _once(
        self, path: Path, port: Port | Socket, on_node: Callable[[str], None], may_type_ahead: bool
    ) -> tuple[CallRecord, Recording | None, bool]:
        if why := await asyncio.to_thread(self._held_back, path, isinstance(port, Port)):
            return not_dialled(path, f"Not dialled: {why}.", is_fault=False), None, False
        note_use = self.suspensions.note_use
        walk = Walk(port.line, path, self.tester, on_node, note_use, may_type_ahead=may_type_ahead)
        try:
            if isinstance(port, Port):
                number = self.gate.clear(self.number, port.settings)
                outcome = await walk.run(port.line.dial(replace(number, call_id=self.call_id)))
            else:
                outcome = await walk.run(port.line.dial())
        finally:
            for name in {name.lower() for name in path.secrets} - walk.rejected:
                self.suspensions.clear_use(name)
        if outcome.line_failed:
            port.fault = outcome.record.tester_fault or f"Line {port.line.name} failed."
        for name in sorted(walk.rejected):
            outcome.record.notes.append(f"The secret {name!r} is now suspended.")
        return outcome.record, outcome.recording, outcome.redial and not walk.rejected

    def _held_back(self, path: Path, is_dialled: bool) -> str | None:
        for name in sorted(path.secrets):
            if reason := self.suspensions.reason(name):
                remedy = f"Check it, then run `dialproof secrets reset {name}`"
                return f"the secret {name!r} is suspended, since {reason}. {remedy}"
        return self.gate.admit() if is_dialled else None
