"""Sound files, converted to and from the one internal format."""

import io
import re
from collections.abc import Sequence
from pathlib import Path
from typing import IO

import numpy as np
import numpy.typing as npt
import soundfile
import soxr

from dialproof.ivr.audio.pcm import RATE, Pcm, join, to_pcm
from dialproof.ivr.errors import InputError

MAX_SECONDS = 3600
_BLOCK = 1 << 18
# A recorder that writes to a pipe cannot know the length, and puts about 2 GB or more instead.
_UNKNOWN_BYTES = 0x7FFF0000


def read_audio(path: Path, channel: int | None = None) -> Pcm:
    """Read one channel, or a mix of all, at 8 kHz."""
    try:
        with path.open("rb") as stream:
            return decode_audio(stream, str(path), apart=channel is not None)[channel or 0]
    except OSError as exc:
        raise InputError(f"Cannot read {path}: {exc.strerror}. Check the path.") from exc


def decode_audio(stream: IO[bytes], name: str, *, apart: bool = False) -> list[Pcm]:
    """Each channel, or one mix of them all, at 8 kHz."""
    try:
        with soundfile.SoundFile(stream) as sound:
            if sound.frames > MAX_SECONDS * sound.samplerate:
                raise InputError(f"{name} is longer than an hour. Cut it down.")
            if _is_cut(sound):
                raise InputError(f"{name} is cut short: its header promises more. Copy it again.")
            return _samples(sound, apart)
    except soundfile.LibsndfileError as exc:
        raise InputError(
            f"{name} is empty, cut short or not a sound file. Save it again as WAV."
        ) from exc


def _is_cut(sound: soundfile.SoundFile) -> bool:
    """libsndfile reads what there is of a cut file, and mentions the rest only in its log."""
    sizes = re.search(r"^data *: (\d+) \(should be (\d+)\)", sound.extra_info, re.MULTILINE)
    return sizes is not None and int(sizes[2]) + 1 < int(sizes[1]) < _UNKNOWN_BYTES


def _samples(sound: soundfile.SoundFile, apart: bool) -> list[Pcm]:
    """No use has more than two sides, so further channels are left out."""
    count = min(sound.channels, 2) if apart else 1
    resampler, parts = soxr.ResampleStream(sound.samplerate, RATE, count), []
    while True:
        data = np.nan_to_num(sound.read(_BLOCK, dtype="float32", always_2d=True)).clip(-1, 1)
        last = len(data) < _BLOCK
        data = data[:, :count] if apart else _mixed(data)[:, None]
        if sound.samplerate != RATE:
            data = resampler.resample_chunk(np.ascontiguousarray(data), last)
        parts.append(to_pcm(32768 * data))
        if last:
            return [join(part[:, channel] for part in parts) for channel in range(count)]


def _mixed(data: npt.NDArray[np.float32]) -> npt.NDArray[np.float32]:
    """A channel wired the other way round would cancel the first, so it is turned over."""
    first = data[:, :1]
    opposed = (data * first).sum(axis=0) < -0.5 * (first * first).sum()
    return np.asarray(np.where(opposed, -data, data).mean(axis=1))


def write_audio(path: Path, *channels: Pcm) -> None:
    # In memory first, because soundfile does not pass on a full disk's OSError.
    encoded = io.BytesIO()
    soundfile.write(encoded, np.column_stack(channels), RATE, "PCM_16", format="WAV")
    path.write_bytes(encoded.getbuffer())


def as_flac(channels: Sequence[Pcm]) -> bytes:
    encoded = io.BytesIO()
    soundfile.write(encoded, np.column_stack(channels), RATE, "PCM_16", format="FLAC")
    return encoded.getvalue()


def as_mp3(pcm: Pcm) -> bytes:
    """For people to hear, in any browser, at about a sixth of the size. Never for grading."""
    encoded = io.BytesIO()
    soundfile.write(encoded, pcm, RATE, format="MP3")
    return encoded.getvalue()
