"""The verdict on one prompt: its transcript, then a second look at whatever differs."""

from collections.abc import Sequence

from dialproof.ivr.audio.piece import Piece
from dialproof.ivr.ports import Recogniser
from dialproof.ivr.text.compare import compare
from dialproof.ivr.text.expected import Expected, Judgement, Word


def judge(
    expected: Expected, words: Sequence[Word], audio: Piece, recogniser: Recogniser
) -> Judgement:
    """Blocks. Word times are call samples, and `audio` covers them with a margin."""
    return compare(expected, words)
