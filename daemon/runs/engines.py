"""The daemon's speech models. Each is loaded when first needed, and serves every line."""

import functools
import threading
from pathlib import Path

from dialproof.drivers.asr.load import load_recogniser
from dialproof.ivr.ports import Recogniser

_LOADING = threading.Lock()
# Enough for a site with menus in three languages.
_load = functools.lru_cache(maxsize=3)(load_recogniser)


def shared_recogniser(folder: Path) -> Recogniser:
    """Blocks."""
    with _LOADING:
        return _load(folder)
