"""A voice modem's audio formats. Their numbers differ between makers, so we go by name."""

import io
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

import numpy as np
import numpy.typing as npt
import soundfile

from dialproof.ivr.audio.pcm import RATE, Pcm

_ROW = re.compile(r'(?:\+VSM:)?\s*\(?(\d{1,3})\s*,\s*"([^"]*)"(.*)', re.IGNORECASE)


@dataclass(frozen=True)
class Format:
    number: int
    name: str
    subtype: str  # As libsndfile calls it.

    def decode(self, data: bytes) -> Pcm:
        return _tables(self.subtype)[0].take(np.frombuffer(data, np.uint8))

    def encode(self, pcm: Pcm) -> bytes:
        return _tables(self.subtype)[1].take(pcm.view(np.uint16)).tobytes()


def format_names(listing: Iterable[str]) -> list[str]:
    return [row[2] for line in listing if (row := _ROW.match(line))]


def choose_format(listing: Iterable[str]) -> Format | None:
    """Mu-law, or else unsigned 8-bit, from the reply to AT+VSM=?."""
    usable = []
    for row in filter(None, map(_ROW.match, listing)):
        name = re.sub(r"[^A-Z0-9]", "", row[2].upper())
        bits = re.match(r"\s*,\s*(\d{1,2})\s*,", row[3])
        if (bits and bits[1] != "8") or not _offers_our_rate(row[3]):
            continue
        if "ULAW" in name or "G711U" in name:
            usable.append(Format(int(row[1]), row[2], "ULAW"))
        elif "8BITLINEAR" in name or ("UNSIGNEDPCM" in name and "16" not in name):
            usable.append(Format(int(row[1]), row[2], "PCM_U8"))
    return min(usable, key=lambda found: found.subtype != "ULAW", default=None)


def _offers_our_rate(fields: str) -> bool:
    spans = re.findall(r"(\d{4,5})(?:-(\d{4,5}))?", fields)
    return not spans or any(int(low) <= RATE <= int(high or low) for low, high in spans)


@cache
def _tables(subtype: str) -> tuple[Pcm, npt.NDArray[np.uint8]]:
    """Look-up tables, since a library call for each frame would cost more than the rest."""
    linear, _ = soundfile.read(
        io.BytesIO(bytes(range(256))),
        dtype="int16",
        samplerate=RATE,
        channels=1,
        format="RAW",
        subtype=subtype,
    )
    every_sample = np.arange(65536, dtype=np.uint16).view(np.int16).clip(-32767)
    coded = io.BytesIO()
    soundfile.write(coded, every_sample, RATE, subtype, format="RAW")
    return linear, np.frombuffer(coded.getvalue(), np.uint8)
