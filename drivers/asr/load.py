"""Opens a model folder with the engine that its contents call for."""

import os
from pathlib import Path
from typing import Literal

from dialproof.drivers.asr.whisper_convert import NEEDS_EXTRA
from dialproof.ivr.errors import EngineError
from dialproof.ivr.ports import Recogniser


def engine_of(folder: Path) -> Literal["vosk", "whisper"] | None:
    # Older Vosk models keep every file at the top.
    if (folder / "am" / "final.mdl").is_file() or (folder / "final.mdl").is_file():
        return "vosk"
    return "whisper" if (folder / "model.bin").is_file() else None


def load_recogniser(folder: Path) -> Recogniser:
    """Blocks. Each engine is imported only here, as it is large and may not be installed."""
    folder = Path(os.path.abspath(folder))
    engine = engine_of(folder)
    if engine == "vosk":
        try:
            from dialproof.drivers.asr.vosk import VoskRecogniser
        except (ImportError, OSError, RuntimeError) as exc:
            raise EngineError(
                f"Vosk cannot start ({exc}). Check that HOME is set and vosk is installed."
            ) from exc
        return VoskRecogniser(folder)
    if engine == "whisper":
        try:
            from dialproof.drivers.asr.whisper import WhisperRecogniser
        except ImportError as exc:
            raise EngineError(NEEDS_EXTRA) from exc
        return WhisperRecogniser(folder)
    raise EngineError(
        f"{folder} holds no speech model: a Vosk model has am/final.mdl, and a Whisper model has "
        "model.bin. Get one with `dialproof models fetch` or `dialproof models import`."
    )
