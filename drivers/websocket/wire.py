"""Audio as an agent's messages carry it."""

import base64
import io
import json
from typing import Any

import numpy as np
import numpy.typing as npt
import soundfile

from dialproof.drivers.audiofile import decode_audio
from dialproof.drivers.posting import Unreadable, excerpt
from dialproof.drivers.templates import render
from dialproof.drivers.websocket.settings import SocketSettings, is_bare
from dialproof.ivr.audio.pcm import RATE, Pcm, silence, to_pcm
from dialproof.ivr.errors import InputError
from dialproof.ivr.text.placeholders import as_words, dig

_AUDIO = '{"type": "audio_chunk", "data": "{{audio_data}}"}'
_TAPS_PER_STEP = 16


class _LowPass:
    """For whole multiples of our rate. soxr holds back up to 0.1 s, which would skew latency."""

    def __init__(self, factor: int) -> None:
        at = np.arange(-_TAPS_PER_STEP * factor, _TAPS_PER_STEP * factor + 1)
        taps = np.sinc(0.9 * at / factor) * np.blackman(len(at)) if factor > 1 else np.ones(1)
        self._taps, self._before = taps / taps.sum(), np.zeros(len(taps) - 1)

    def __call__(self, signal: npt.NDArray[Any]) -> npt.NDArray[Any]:
        whole = np.concatenate([self._before, signal])
        self._before = whole[len(signal) :]
        return np.convolve(whole, self._taps, "valid") if len(signal) else signal


def message_of(template: str, name: str, data: bytes, **more: str) -> str | bytes:
    if is_bare(template):
        return data
    return json.dumps(render(template, {name: base64.b64encode(data).decode(), **more}))


class Encoder:
    def __init__(self, settings: SocketSettings) -> None:
        self._settings = settings
        self._factor = (settings.send_sample_rate_hertz or 16000) // RATE
        self._filter = _LowPass(self._factor)

    def message(self, pcm: Pcm) -> str | bytes:
        spread = np.zeros(len(pcm) * self._factor)
        spread[:: self._factor] = pcm * float(self._factor)
        wide = to_pcm(self._filter(spread))
        if self._settings.audio_encoding == "ulaw":
            soundfile.write(stream := io.BytesIO(), wide, RATE, "ULAW", format="RAW")
            data = stream.getvalue()
        else:
            data = wide.astype("<i2").tobytes()
        return message_of(self._settings.send_audio_template or _AUDIO, "audio_data", data)


class Decoder:
    """Each method gives the audio that a message completes, or raises Unreadable."""

    def __init__(self, settings: SocketSettings) -> None:
        self._settings = settings
        self._factor = (settings.receive_sample_rate_hertz or 48000) // RATE
        self._filter = _LowPass(self._factor)
        self._rest = b""

    def type_of(self, document: Any) -> Any:
        return dig(document, self._settings.message_type_path or "type")

    def from_json(self, document: Any) -> Pcm:
        settings = self._settings
        wanted = settings.audio_message_type_value or "audio_chunk"
        text = dig(document, path := settings.audio_data_path or "data")
        if self.type_of(document) != wanted and not (wanted == "*" and isinstance(text, str)):
            return silence(0)
        try:
            data = base64.b64decode(text, validate=True)
        except (ValueError, TypeError):
            raise Unreadable(f"has no base64 at {path}: {excerpt(as_words(document))}") from None
        return self.from_bytes(data, settings.receive_audio_channels or 2)

    def from_bytes(self, data: bytes, channels: int = 1) -> Pcm:
        if self._settings.audio_encoding == "mp3":
            try:
                return decode_audio(io.BytesIO(data), "it")[0]
            except InputError:
                raise Unreadable("is not a whole MP3") from None
        is_ulaw = self._settings.audio_encoding == "ulaw"
        # A message may end anywhere, even inside a sample.
        step, data = self._factor * (1 if is_ulaw else 2 * channels), self._rest + data
        data, self._rest = (
            data[: len(data) - len(data) % step],
            data[len(data) - len(data) % step :],
        )
        if not data:
            return silence(0)
        if is_ulaw:
            form = {"samplerate": RATE, "channels": 1, "subtype": "ULAW", "format": "RAW"}
            wide = soundfile.read(io.BytesIO(data), dtype="int16", **form)[0]
        else:
            wide = np.frombuffer(data, "<i2").reshape(-1, channels).mean(axis=1)
        return to_pcm(self._filter(wide)[:: self._factor])
