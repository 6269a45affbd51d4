"""Shares the lines out among calls, and takes a failed line back when it answers again."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable, Collection, Sequence
from dataclasses import dataclass

from dialproof.config.settings import LineSettings
from dialproof.ivr.errors import LineError
from dialproof.ivr.ports import Line

_RETRY_S = 1.0
# A USB modem takes a few seconds to come back. After this, calls stop waiting for it.
GIVE_UP_S = 15.0


@dataclass(eq=False)
class Port:
    line: Line
    settings: LineSettings
    busy: bool = False
    # Set this during a lease, and the line is reopened before its next call.
    fault: str | None = None
    given_up: bool = False


class LinePool:
    def __init__(
        self, ports: Sequence[Port], on_note: Callable[[str], None], give_up_s: float = GIVE_UP_S
    ) -> None:
        self.ports = list(ports)
        self._on_note = on_note
        self._give_up_s = give_up_s
        self._changed = asyncio.Event()
        self._recoveries: set[asyncio.Task[None]] = set()

    async def open(self, *, may_all_fail: bool = False) -> None:
        """Raises LineError if no line at all can be used."""
        await asyncio.gather(*map(self._try_open, self.ports))
        faulty = [port for port in self.ports if port.fault]
        if len(faulty) == len(self.ports) and not may_all_fail:
            raise LineError("\n".join(str(port.fault) for port in faulty))
        for port in faulty:
            self._on_note(f"{port.fault} Going on without it.")
            self._start_recovery(port)

    async def close(self) -> None:
        for task in self._recoveries:
            task.cancel()
        await asyncio.gather(*self._recoveries, return_exceptions=True)
        await asyncio.gather(*(port.line.close() for port in self.ports))

    @contextlib.asynccontextmanager
    async def lease(self, among: Collection[Port]) -> AsyncIterator[Port]:
        """Wait for one of these lines. Raises LineError once all of them have stayed down."""
        while not (port := next((p for p in among if not (p.busy or p.fault)), None)):
            if all(port.given_up for port in among):
                raise LineError(next(str(port.fault) for port in among))
            await self._changed.wait()
        port.busy = True
        try:
            yield port
        finally:
            port.busy = False
            if port.fault:
                self._start_recovery(port)
            self.announce()

    @property
    def next_change(self) -> asyncio.Event:
        """Set when a line comes free, is given up, or answers again."""
        return self._changed

    def announce(self) -> None:
        self._changed.set()
        self._changed = asyncio.Event()

    async def _try_open(self, port: Port) -> None:
        try:
            await port.line.open()
            port.fault, port.given_up = None, False
        except LineError as exc:
            port.fault = str(exc)
            await port.line.close()

    def _start_recovery(self, port: Port) -> None:
        task = asyncio.create_task(self._recover(port))
        self._recoveries.add(task)
        task.add_done_callback(self._recoveries.discard)

    async def _recover(self, port: Port) -> None:
        loop = asyncio.get_running_loop()
        give_up_at = loop.time() + self._give_up_s
        await port.line.close()
        await self._try_open(port)
        was_down = bool(port.fault)
        while port.fault:
            if not port.given_up and loop.time() > give_up_at:
                port.given_up = True
                self.announce()
            await asyncio.sleep(_RETRY_S)
            await self._try_open(port)
        if was_down:
            self._on_note(f"Line {port.line.name} answers again.")
        self.announce()
