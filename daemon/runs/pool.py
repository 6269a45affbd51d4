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
    # Its settings have changed, so it takes no new call until it has been opened afresh.
    is_stale: bool = False

    @property
    def is_free(self) -> bool:
        return not (self.busy or self.fault or self.is_stale)


class LinePool:
    def __init__(
        self, ports: Sequence[Port], on_note: Callable[[str], None], give_up_s: float = GIVE_UP_S
    ) -> None:
        self.ports = list(ports)
        self._on_note = on_note
        self._give_up_s = give_up_s
        self._changed = asyncio.Event()
        self._recoveries: dict[Port, asyncio.Task[None]] = {}
        self._wanted: dict[str, Port] = {}
        self._to_renew = asyncio.Event()

    async def open(self, *, may_all_fail: bool = False) -> None:
        """Raises LineError if no line at all can be used."""
        await self._open(self.ports, may_all_fail)

    async def _open(self, ports: Sequence[Port], may_all_fail: bool) -> None:
        await asyncio.gather(*map(self._try_open, ports))
        faulty = [port for port in ports if port.fault]
        if len(faulty) == len(ports) and not may_all_fail:
            raise LineError("\n".join(str(port.fault) for port in faulty))
        for port in faulty:
            self._on_note(f"{port.fault} Going on without it.")
            self._start_recovery(port)

    async def close(self) -> None:
        await self._close(self.ports)

    async def _close(self, ports: Sequence[Port]) -> None:
        tasks = [self._recoveries[port] for port in ports if port in self._recoveries]
        for task in tasks:
            # A second cancel would cut its closing short.
            if not task.cancelling():
                task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        await asyncio.gather(*(port.line.close() for port in ports))

    def change(self, ports: Sequence[Port]) -> None:
        """Ask for these lines in place of the present ones. `renew` brings that about."""
        self._wanted = {port.settings.name: port for port in ports}
        known = {port.settings.name for port in self.ports}
        added = [
            Port(p.line, p.settings, is_stale=True) for p in ports if p.settings.name not in known
        ]
        self.ports = [*self.ports, *added]
        for port in self.ports:
            port.is_stale |= self._differs(port)
        self._to_renew.set()

    async def renew(self) -> None:
        """Until cancelled. Every stale line is closed first, as another may now name its device."""
        while await self._to_renew.wait():
            self._to_renew.clear()
            while any(port.busy and port.is_stale for port in self.ports):
                await self._changed.wait()
            stale = [port for port in self.ports if port.is_stale]
            await self._close(stale)
            for port in stale:
                if wanted := self._wanted.get(port.settings.name):
                    # In place, since calls may be waiting for this port.
                    port.line, port.settings, port.given_up = wanted.line, wanted.settings, False
                else:
                    port.fault = f"Line {port.settings.name} is no longer in the settings."
                    port.given_up = True
                    self.ports = [other for other in self.ports if other is not port]
            await self._open(kept := [port for port in stale if port in self.ports], True)
            for port in kept:
                port.is_stale = self._differs(port)
            self.announce()

    def _differs(self, port: Port) -> bool:
        wanted = self._wanted.get(port.settings.name)
        return wanted is None or wanted.settings != port.settings

    @contextlib.asynccontextmanager
    async def lease(self, among: Collection[Port]) -> AsyncIterator[Port]:
        """Wait for one of these lines. Raises LineError once all of them have stayed down."""
        while not (port := next((p for p in among if p.is_free), None)):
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
        def forget(task: asyncio.Task[None]) -> None:
            if self._recoveries.get(port) is task:
                del self._recoveries[port]

        self._recoveries[port] = asyncio.create_task(self._recover(port))
        self._recoveries[port].add_done_callback(forget)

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
