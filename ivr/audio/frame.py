"""20 ms of a call, as a line delivers it."""

from dataclasses import dataclass
from enum import StrEnum

from dialproof.ivr.audio.pcm import Pcm


class Signal(StrEnum):
    """What a line says about a call, beside its audio."""

    RINGING = "ringing"
    ANSWERED = "answered"
    BUSY = "busy"
    REJECTED = "rejected"  # The network refused the number or the call.
    NO_ANSWER = "no_answer"
    DIAL_TONE = "dial_tone"
    HANGUP = "hangup"
    OVERRUN = "overrun"  # We lost received audio.
    UNDERRUN = "underrun"  # Our audio reached the wire with a hole in it.
    LATE = "late"  # Nothing was lost, but we were not on time for this frame.


@dataclass(frozen=True, eq=False)
class Frame:
    pcm: Pcm
    # What we put on the wire at about this time, never later than its echo in `pcm`.
    # Keys that travel as commands or events appear here as their tones.
    sent: Pcm
    # Keys or speech of ours are still queued or on their way out.
    sending: bool = False
    # The device gave us nothing, so `pcm` is filled-in silence.
    gap: bool = False
    signals: tuple[Signal, ...] = ()
