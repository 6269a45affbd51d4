"""Finds the voices on this machine."""

import os
import shutil
import sys
from pathlib import Path

from dialproof.config.folders import models_dir
from dialproof.drivers.tts.flite import FliteVoice
from dialproof.drivers.tts.piper import PiperVoice
from dialproof.ivr.audio.pcm import Pcm
from dialproof.ivr.errors import EngineError
from dialproof.ivr.ports import Voice


class _NoVoice:
    """Lets a keypad-only flow run on a machine that cannot speak."""

    def speak(self, text: str) -> Pcm:
        raise EngineError(
            "Something has to be spoken, and no voice is installed. Run `sudo apt install flite`, "
            "or install Piper and run `dialproof models fetch en_US-ljspeech-medium`."
        )


def find_program(name: str) -> str | None:
    """On PATH, or beside our interpreter, where pip puts it in an environment not activated."""
    folders = [str(Path(sys.executable).parent), *os.get_exec_path()]
    return shutil.which(name, path=os.pathsep.join(folders))


def installed_voices() -> list[Voice]:
    """Best first: English Piper voices, then flite, then Piper voices of other languages."""
    english: list[Voice] = []
    others: list[Voice] = []
    if piper := find_program("piper"):
        for model in sorted(models_dir().glob("[!.]*/*.onnx")):
            if model.with_suffix(".onnx.json").is_file():
                # Piper names each voice file for its language: en_US-ljspeech-medium.onnx.
                voices = english if model.name.startswith(("en_", "en-")) else others
                voices.append(PiperVoice(piper, model))
    if flite := find_program("flite"):
        english.append(FliteVoice(flite))
    return english + others


def default_voice() -> Voice:
    """Runs no program, and never fails before something has to be spoken."""
    return next(iter(installed_voices()), _NoVoice())
