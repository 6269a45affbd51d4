"""The real engines that tests run. Import the fixtures by name to use them."""

import os
from functools import cache
from pathlib import Path

import pytest

from dialproof.config.folders import models_dir
from dialproof.drivers.asr.load import load_recogniser


@cache
def vosk_model() -> Path:
    fixture = Path(__file__).parent.parent / "vosk-test-model"
    return Path(os.environ.get("DIALPROOF_TEST_VOSK_MODEL") or fixture)


@cache
def whisper_model() -> Path:
    folder = models_dir() / "whisper-tiny.en"
    assert folder.is_dir(), f"{folder} is missing. Run: make setup"
    return folder


@pytest.fixture(scope="session")
def vosk():
    return load_recogniser(vosk_model())


@pytest.fixture(scope="session")
def whisper():
    return load_recogniser(whisper_model())


@pytest.fixture(scope="session", params=["vosk", "whisper"])
def recogniser(request):
    return request.getfixturevalue(request.param)
