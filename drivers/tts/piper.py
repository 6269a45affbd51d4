"""Piper voices. Piper is GPL, so it only ever runs as a program of its own."""

from pathlib import Path

from dialproof.drivers.tts.program import ProgramVoice


class PiperVoice(ProgramVoice):
    def __init__(self, program: str, model: Path, speed: float = 1) -> None:
        super().__init__(model.parent.name)
        self._program = program
        self._model = model.absolute()
        self._pace = [] if speed == 1 else ["--length_scale", f"{1 / speed:.3f}"]

    def _command(self, wav: Path) -> list[str]:
        # Without noise a text sounds the same in every run, as a recorded prompt does.
        return [
            self._program,
            *("--model", str(self._model), "--output_file", str(wav)),
            *("--noise_scale", "0", "--noise_w", "0", "--sentence_silence", "0.3"),
            *self._pace,
        ]
