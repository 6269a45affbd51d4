"""What both engines do about a language that their model lacks."""

from dialproof.ivr.errors import EngineError
from dialproof.ivr.ports import Recogniser


def check_language(recogniser: Recogniser, language: str) -> None:
    if not recogniser.speaks(language):
        raise EngineError(
            f"The model {recogniser.model} does not know the language {language!r}. "
            "Choose another with --model; `dialproof models list` shows them."
        )
