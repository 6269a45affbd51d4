"""Approved recordings. Each is filed under its node's text, so it lapses when that changes."""

import hashlib
import json
import threading
from pathlib import Path

from dialproof.daemon.store.files import replacing
from dialproof.drivers.audiofile import read_audio, write_audio
from dialproof.ivr.audio.pcm import Pcm
from dialproof.ivr.dialling.number import read_number
from dialproof.ivr.errors import InputError, TesterError
from dialproof.ivr.flow.model import Flow
from dialproof.ivr.sound.compare import Print


class ApprovedRecordings:
    """Of one flow at one number or socket. Calls share an instance, which reads each file once."""

    def __init__(self, data_dir: Path, flow: Flow, number: str = "") -> None:
        self._folder = data_dir / "approved"
        # Two branches may share a flow and not a voice, and two exchanges an extension.
        is_address = not number or "://" in number
        self._system = flow.name, number if is_address else read_number(number)
        self._prints: dict[Path, Print | None] = {}
        self._lock = threading.Lock()

    def path(self, node_id: str, text: str) -> Path:
        key = json.dumps([*self._system, node_id, " ".join(text.split())])
        return self._folder / f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.wav"

    def __call__(self, node_id: str, text: str) -> Print | None:
        path = self.path(node_id, text)
        with self._lock:
            if path not in self._prints:
                try:
                    self._prints[path] = Print(read_audio(path)) if path.exists() else None
                except InputError as exc:
                    raise TesterError(
                        f"The approved recording of {node_id!r} is damaged. "
                        f"Delete {path}, then test and approve again."
                    ) from exc
            return self._prints[path]

    def keep(self, node_id: str, text: str, pcm: Pcm) -> None:
        with replacing(self.path(node_id, text)) as draft:
            write_audio(draft, pcm)
