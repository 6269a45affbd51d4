"""Transcripts and audio for the tests of matching."""

import subprocess
import tempfile
from functools import cache
from pathlib import Path

from dialproof.config.folders import ALLISON
from dialproof.drivers.audiofile import read_audio
from dialproof.ivr.audio.pcm import samples
from dialproof.ivr.text.expected import Word


def words(text):
    """Evenly spoken words. A "|" is a pause of a second."""
    found, at = [], 0
    for each in text.split():
        if each == "|":
            at += samples(1)
        else:
            found.append(Word(each, at, at := at + samples(0.3)))
    return found


def text_of(heard):
    return " ".join(word.text for word in heard)


@cache
def recording(name):
    return read_audio(ALLISON / f"{name}.wav")


@cache
def flite(text, voice="slt"):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "speech.wav"
        subprocess.run(["flite", "-voice", voice, "-t", text, "-o", path], check=True)
        return read_audio(path)
