"""Real PBX prompts and their texts, from Debian's asterisk-core-sounds packages."""

import gzip
import re
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from dialproof.config.folders import ASTERISK_SOUNDS
from dialproof.ivr.errors import TesterError

Half = Literal["tuning", "held-out", "all"]

_DOCS = Path("/usr/share/doc")
_DESCRIPTION = re.compile(r"\[.*?\]|\(.*?\)|<.*?>")


@dataclass(frozen=True)
class Prompt:
    name: str
    text: str
    path: Path


def prompts(language: str = "en", half: Half = "tuning") -> list[Prompt]:
    """Every spoken prompt, by name. Only English is divided into halves."""
    package = f"asterisk-core-sounds-{language}"
    texts = _DOCS / package / f"core-sounds-{language}.txt.gz"
    voice = ASTERISK_SOUNDS / language
    if not texts.is_file() or not any(voice.glob("*.wav")):
        raise TesterError(
            f"The benchmark's prompts are missing. Run: sudo apt install {package} {package}-wav"
        )
    found = {}
    for line in gzip.decompress(texts.read_bytes()).decode("utf-8-sig").splitlines():
        name, _, text = line.partition(":")
        text = " ".join(_DESCRIPTION.sub("", text).split())
        path = voice / f"{name}.wav"
        held_out = language == "en" and zlib.crc32(name.encode()) % 2 == 1
        wanted = half == "all" or held_out == (half == "held-out")
        if wanted and re.search(r"\w", text) and path.is_file():
            found[name] = Prompt(name, text, path)
    return [found[name] for name in sorted(found)]
