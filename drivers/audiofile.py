"""Sound files, converted to and from the one internal format."""

from pathlib import Path

import numpy as np
import soundfile
import soxr

from dialproof.ivr.audio.pcm import RATE, Pcm, to_pcm
from dialproof.ivr.errors import InputError

MAX_SECONDS = 3600


def read_audio(path: Path, channel: int | None = None) -> Pcm:
    """Read one channel, or a mix of all, at 8 kHz."""
    try:
        with path.open("rb") as stream, soundfile.SoundFile(stream) as sound:
            if sound.frames > MAX_SECONDS * sound.samplerate:
                raise InputError(f"{path} is longer than an hour. Cut it to the prompt.")
            data = sound.read(sound.frames, dtype="float32", always_2d=True)
            rate = sound.samplerate
    except OSError as exc:
        raise InputError(f"Cannot read {path}: {exc.strerror}. Check the path.") from exc
    except soundfile.LibsndfileError as exc:
        raise InputError(
            f"{path} is empty, cut short or not a sound file. Save it again as WAV."
        ) from exc
    mono = np.nan_to_num(data.mean(axis=1) if channel is None else data[:, channel])
    return to_pcm(32768 * (mono if rate == RATE else soxr.resample(mono, rate, RATE)))


def write_audio(path: Path, *channels: Pcm) -> None:
    with path.open("wb") as stream:
        soundfile.write(stream, np.column_stack(channels), RATE, "PCM_16", format="WAV")
