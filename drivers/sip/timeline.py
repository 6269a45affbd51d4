"""Puts RTP audio on the call's timeline, and marks the time in which none came."""

from dialproof.drivers.line.inbox import Inbox
from dialproof.ivr.audio.frame import Signal
from dialproof.ivr.audio.pcm import Pcm, samples

_JITTER = samples(0.05)
# Late audio may be the head of a burst that makes up the delay. We wait this long to see.
_CATCH_UP_S = 0.2
# With nothing coming, gap frames trail the clock by this much, for the same reason.
_PATIENCE_S = 0.4
# One long step is a stall of the stack's process, which says nothing of the far end.
_LONGEST_STEP_S = 0.05


class Timeline:
    """Call `advance` every 20 ms or so. Times come from one monotonic clock."""

    def __init__(self, inbox: Inbox) -> None:
        self._inbox = inbox
        self._now_s: float | None = None
        self._clock = 0
        self._quiet_s = 0.0
        self._late: list[Pcm] = []
        self._late_s = 0.0
        self._hole = 0  # The least by which the late audio has been late.

    @property
    def position(self) -> int:
        """Now, or a little before: nothing that arrives from here on is placed earlier."""
        return max(self._inbox.received, self._clock - _JITTER)

    def advance(self, now_s: float, pcm: Pcm) -> None:
        """`pcm` is all that has arrived since the last call."""
        last_s = now_s if self._now_s is None else self._now_s
        self._now_s = now_s
        self._clock += samples(now_s) - samples(last_s)
        step_s = min(now_s - last_s, _LONGEST_STEP_S)
        self._quiet_s = 0.0 if len(pcm) else self._quiet_s + step_s
        self._late_s = self._late_s + step_s if self._late else 0.0
        if len(pcm):
            lag = self._clock - self._inbox.received - sum(map(len, self._late)) - len(pcm)
            self._hole = min(self._hole, lag) if self._late else lag
            self._late.append(pcm)
            if self._hole <= _JITTER:
                self._hole = 0
                self._release()
        if self._late_s >= _CATCH_UP_S:
            self._release()
        if self._quiet_s >= _PATIENCE_S:
            self._inbox.fill_to(self._clock - samples(_PATIENCE_S))

    def signal(self, signal: Signal) -> None:
        """Place a signal at the present, behind all audio that came before it."""
        if self._quiet_s >= _PATIENCE_S or not self._inbox.received or signal == Signal.HANGUP:
            self._release()
            self._inbox.fill_to(self.position)
        self._inbox.signal(signal)

    def _release(self) -> None:
        if self._late:
            self._inbox.fill_to(self._inbox.received + self._hole)
        for pcm in self._late:
            self._inbox.add(pcm)
        self._late = []
        # A far end whose clock runs fast must not build up credit that hides a later hole.
        self._clock = max(self._clock, self._inbox.received)
