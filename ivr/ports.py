"""The small protocols that drivers fill."""

from collections.abc import Sequence
from typing import Protocol

from dialproof.ivr.audio.frame import Frame
from dialproof.ivr.audio.pcm import Pcm
from dialproof.ivr.dialling.cleared import Cleared
from dialproof.ivr.text.expected import Word


class Line(Protocol):
    """One phone line. Broken equipment raises LineError within seconds, and never hangs."""

    @property
    def name(self) -> str: ...

    @property
    def relays_keys(self) -> bool:
        """The device or network makes our tones, so we cannot know that they were sent."""

    async def open(self) -> None:
        """Claim and probe the device. After a fault, `close` then `open` takes it back."""

    async def dial(self, number: Cleared) -> None:
        """Start a call. Busy, ringing and the answer all arrive through `receive`."""

    async def receive(self) -> Frame:
        """The next 20 ms. Frames keep coming, in order, from `dial` until `hang_up`."""

    def press(self, keys: str) -> None:
        """Queue keys. `Frame.sending` holds from the next frame until the last has left."""

    def say(self, pcm: Pcm) -> None:
        """Queue speech, as `press` queues keys."""

    async def hang_up(self) -> None:
        """Go on-hook and drop what is queued. Safe in any state, and twice."""

    async def close(self) -> None:
        """Hang up and release the device. Never raises."""


class Utterance(Protocol):
    """One piece of speech being recognised. Calls block, and come one at a time."""

    def feed(self, pcm: Pcm) -> None: ...

    def finish(self) -> list[Word]:
        """The words, timed from the first sample fed."""


class Recogniser(Protocol):
    """A loaded model that serves every line at once. Failures raise EngineError."""

    @property
    def engine(self) -> str: ...

    @property
    def model(self) -> str: ...

    def speaks(self, language: str) -> bool: ...

    def listen(self, language: str) -> Utterance: ...

    def listen_again(self, pcm: Pcm, language: str) -> list[Word]:
        """A slower, more careful transcript, which still knows nothing of the expected text."""

    def weigh(self, pcm: Pcm, texts: Sequence[str], language: str) -> Sequence[float | None]:
        """How well each text fits the audio, as a log-likelihood. None where it cannot tell."""


class Voice(Protocol):
    def speak(self, text: str) -> Pcm:
        """Blocks. Failures raise EngineError."""
