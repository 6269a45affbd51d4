"""Every kind of line, made from its settings."""

from typing import assert_never

from dialproof.config import settings
from dialproof.drivers.modem.cellular import CellularModem
from dialproof.drivers.modem.trace import Trace
from dialproof.drivers.modem.voice import VoiceModem
from dialproof.ivr.ports import Line


def make_line(
    line: settings.LineSettings, *, lockstep: bool = False, trace: Trace | None = None
) -> Line:
    """The line is not yet open."""
    match line:
        case settings.ModemLine():
            return VoiceModem(
                line.device,
                name=line.name,
                lockstep=lockstep,
                trace=trace,
                blind_dial=line.blind_dial,
            )
        case settings.CellularLine():
            return CellularModem(
                line.device,
                line.audio_device,
                name=line.name,
                family=line.family,
                keys=line.keys,
                trace=trace,
            )
        case _:
            assert_never(line)
