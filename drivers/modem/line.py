"""What voice and cellular modems share: a call's lifetime, and going on-hook on every way out."""

import asyncio
from abc import ABC, abstractmethod

from dialproof.drivers.line.call import TICK_S, CallAudio
from dialproof.drivers.line.waiting import uninterrupted
from dialproof.drivers.modem.at import AtChannel
from dialproof.drivers.modem.port import Port
from dialproof.ivr.audio.frame import Frame
from dialproof.ivr.audio.pcm import Pcm
from dialproof.ivr.dialling.cleared import Cleared
from dialproof.ivr.errors import LineError

_BLOCKED_S = 1.0


class ModemLine(ABC):
    def __init__(self, at: AtChannel, *more_ports: Port) -> None:
        self._at = at
        self._ports = (at.port, *more_ports)
        self._audio: CallAudio | None = None
        self._going_on_hook = asyncio.Lock()

    @property
    def name(self) -> str:
        return self._at.name

    async def open(self) -> None:
        await self.close()
        try:
            await self._open()
        except BaseException:
            await self.close()
            raise

    async def dial(self, number: Cleared) -> None:
        await self.hang_up()
        for port in self._ports:
            port.check()
        try:
            await self._dial(number.text)
        except BaseException:
            await self.hang_up()
            raise

    async def receive(self) -> Frame:
        if not self._audio:
            raise LineError(f"Modem {self.name} is on-hook, so there is nothing to hear.")
        return await self._audio.receive()

    def press(self, keys: str) -> None:
        if self._audio:
            self._audio.outbox.press(keys)
            self._audio.changed.ring()

    def say(self, pcm: Pcm) -> None:
        if self._audio:
            self._audio.outbox.say(pcm)
            self._audio.changed.ring()

    async def hang_up(self) -> None:
        await uninterrupted(self._end_call())

    async def close(self) -> None:
        await uninterrupted(self._release())

    async def _end_call(self) -> None:
        async with self._going_on_hook:
            audio, self._audio = self._audio, None
            if not audio:
                return
            self._at.detach()
            await audio.stop()
            try:
                await self._go_on_hook()
            except LineError:
                # Dropping DTR is all that is left. The next dial reports the closed port.
                await self._at.port.close()

    async def _release(self) -> None:
        await self._end_call()
        for port in self._ports:
            await port.close()

    @abstractmethod
    async def _open(self) -> None: ...

    @abstractmethod
    async def _dial(self, text: str) -> None:
        """Set `_audio` before anything that can take the line off-hook."""

    @abstractmethod
    async def _go_on_hook(self) -> None: ...


class WriteWatch:
    """Notices a port that has stopped taking our audio. Call `tick` every TICK_S."""

    def __init__(self, port: Port) -> None:
        self._port = port
        self._blocked_s = 0.0

    def tick(self) -> None:
        self._blocked_s = self._blocked_s + TICK_S if self._port.backlog else 0.0
        if self._blocked_s > _BLOCKED_S:
            raise not_taking_audio(self._port.name)


def not_taking_audio(name: str) -> LineError:
    return LineError(
        f"Modem {name} has stopped taking our audio. Unplug it and plug it in again. "
        "If it happens again, try other firmware."
    )


def no_audio(name: str) -> LineError:
    return LineError(
        f"Modem {name} sends no audio, so nothing is known about this call. "
        "Unplug it and plug it in again."
    )
