"""The verdict on one prompt: its transcript, then a second look at whatever differs."""

from collections.abc import Sequence
from dataclasses import replace

from dialproof.ivr.audio.ear import pieces_of
from dialproof.ivr.audio.pcm import Pcm
from dialproof.ivr.audio.piece import Piece
from dialproof.ivr.grading.odds import verdict_on
from dialproof.ivr.grading.second_look import Evidence, look
from dialproof.ivr.ports import Recogniser
from dialproof.ivr.text.compare import conclude, score
from dialproof.ivr.text.expected import Expected, Judgement, Word
from dialproof.ivr.text.meaning import SLIPS, Kind
from dialproof.ivr.text.spans import Comparison, Span


def transcribe(pcm: Pcm, recogniser: Recogniser, language: str) -> list[Word]:
    """The words of a whole recording, heard piece by piece as in a call."""
    words = []
    for piece in pieces_of(pcm):
        if piece.music:
            continue
        utterance = recogniser.listen(language)
        utterance.feed(piece.pcm)
        words += [word.later(piece.start_sample) for word in utterance.finish()]
    return words


def judge(
    expected: Expected, words: Sequence[Word], audio: Piece, recogniser: Recogniser
) -> Judgement:
    """Blocks. Word times are call samples, and `audio` covers them with a margin."""
    comparison = Comparison(expected, words)
    spans = comparison.spans
    too_low = score(comparison, spans) < expected.threshold
    doubts = [s for s in spans if s.verdict != "match" or (too_low and s.kind not in SLIPS)]
    if not doubts or not comparison.heard.tokens:
        return conclude(comparison, spans)
    settled = {
        span: _settle(comparison, span, evidence)
        for span, evidence in look(comparison, doubts, audio, recogniser)
    }
    return conclude(comparison, [settled.get(span, span) for span in spans])


def _settle(comparison: Comparison, span: Span, evidence: Evidence) -> Span:
    verdict = verdict_on(comparison, span, evidence)
    if verdict == "match":
        return replace(span, kind=Kind.SLIP, verdict=verdict, why=Kind.SLIP.value)
    if verdict == "unsure":
        return replace(span, verdict=verdict, why="the audio does not settle which was said")
    return span
