"""One SIP call: turns what the stack reports into frames, signals and faults."""

import errno
import os

import numpy as np

from dialproof.drivers.line.call import CallAudio
from dialproof.drivers.sip.channel import Message
from dialproof.drivers.sip.outcomes import quoted, status_of, unanswered, unreachable
from dialproof.drivers.sip.stack import Stack, stopped
from dialproof.drivers.sip.timeline import Timeline
from dialproof.ivr.audio.frame import Signal
from dialproof.ivr.audio.pcm import samples
from dialproof.ivr.errors import LineError

# A server owes 100 Trying within 200 ms. This covers five tries over UDP.
_RESPONSE_S = 8.0
_MUTE_S = 4.0
# The stack's words for a BYE.
_BYE = os.strerror(errno.ECONNRESET)


class SipCall:
    """A `guest` call goes to another host than the line's server."""

    def __init__(
        self, name: str, host: str, stack: Stack, *, keys_as_events: bool, guest: bool
    ) -> None:
        self.audio = CallAudio()
        # Whether the far end's session description names RFC 4733 events, once it has sent one.
        self.takes_events: bool | None = None
        self.refusal: int | None = None
        self._name, self._host, self._stack = name, host, stack
        self._keys_as_events = keys_as_events
        self.guest = guest
        self._timeline = Timeline(self.audio.inbox)
        self._reports = 0
        self._responded = self._rang = self._answered = self._over = self._sending = False
        self.audio.run(self._watch())

    def send_next(self) -> None:
        """Hand the stack one sound at a time. It stays in the outbox until it has left."""
        outbox = self.audio.outbox
        if self._over:
            outbox.drop()
        if self._sending or not outbox.queue or self.audio.failed:
            return
        sound = outbox.queue[0]
        self._sending = True
        event = sound.key if self._keys_as_events else ""
        self._stack.send("sound", b"" if event else sound.pcm.tobytes(), event=event)

    def take(self, message: Message) -> None:
        if self.audio.failed:
            return
        self._reports += 1
        match message["kind"]:
            case "audio":
                self._timeline.advance(message["at_s"], np.frombuffer(message["pcm"], np.int16))
                if not (self._responded or self._over):
                    self._expect_response()
            case "overrun":
                self._timeline.signal(Signal.OVERRUN)
            case "response":
                self._responded = True
                self._rang |= message["status"] == 180
            case "media":
                self.takes_events = message["takes_events"]
            case "ringing":
                self._responded = True
                self._timeline.signal(Signal.RINGING)
            case "answered":
                self._responded = self._answered = True
                self._timeline.signal(Signal.ANSWERED)
            case "sending" if not self._over:
                self._on_sending()
            case "sent" if not self._over:
                self._on_sent(message["whole"])
            case "transfer":
                self._fail(
                    f"was asked to call {quoted(message['text'])} instead, and follows no "
                    "transfer (REFER). Have the server keep transfers to itself."
                )
            case "closed":
                self._on_closed(message["text"])
            case "gone":
                self.audio.fail(stopped(self._name))
        self.audio.changed.ring()

    def _expect_response(self) -> None:
        if self._timeline.position > samples(_RESPONSE_S):
            self.audio.fail(unreachable(self._name, self._host, "no response"))

    def _on_sending(self) -> None:
        sound = self.audio.outbox.queue[0]
        if sound.key and self._keys_as_events and self.takes_events is False:
            # The stack would drop the key without a word, and the menu would seem deaf.
            self._fail(f'cannot send keys: {self._host} takes no events. Set dtmf = "inband".')
        else:
            self.audio.outbox.place(sound, self._timeline.position)

    def _on_sent(self, whole: bool) -> None:
        if not whole:
            self._timeline.signal(Signal.UNDERRUN)
        self.audio.outbox.done(self.audio.outbox.queue[0])
        self._sending = False
        self.send_next()

    def _on_closed(self, reason: str) -> None:
        self._over = True
        self.audio.outbox.drop()
        if not self._answered:
            self.refusal = status_of(reason)
            outcome = unanswered(self._name, self._host, reason, rang=self._rang, guest=self.guest)
            if isinstance(outcome, LineError):
                self.audio.fail(outcome)
            else:
                self._timeline.signal(outcome)
        elif reason.startswith(_BYE):
            self._timeline.signal(Signal.HANGUP)
        else:
            self._fail(f"lost the call: {quoted(reason)}. Check the network and the server's log.")

    def _fail(self, what: str) -> None:
        self.audio.fail(LineError(f"SIP line {self._name} {what}"))

    async def _watch(self) -> None:
        seen = -1
        while await self.audio.changed.until(lambda: self._reports > seen, _MUTE_S):  # noqa: B023
            seen = self._reports
        raise stopped(self._name)
