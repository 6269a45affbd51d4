"""Goes back to the audio for evidence on the spans where a transcript differs.

Neither question can bend the audio towards the expected text. The second transcript is made
without sight of it, and the expected words are only ever scored against the words that were heard.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from dialproof.ivr.audio.pcm import samples
from dialproof.ivr.audio.piece import Piece
from dialproof.ivr.ports import Recogniser
from dialproof.ivr.text.meaning import REVERSALS, SLIPS, Kind
from dialproof.ivr.text.normal import spoken
from dialproof.ivr.text.slots import Slot
from dialproof.ivr.text.sounds import sound_of
from dialproof.ivr.text.spans import Comparison, Span
from dialproof.ivr.text.spelling import corrected

_WINDOW = samples(9)
_MARGIN = samples(0.25)
# The engine may have passed over speech at either end of the prompt.
_OUTER_MARGIN = samples(1.5)
_MOST_WEIGHED_TOKENS = 12


@dataclass(frozen=True)
class Evidence:
    """`odds` is how much better the heard words fit the audio than the expected ones, in nats.

    It is None if the engine cannot tell. `again` is what the second transcript has wrong there.
    `steady` says that both transcripts have the same wrong words.
    """

    odds: float | None
    again: tuple[Span, ...]
    steady: bool

    @property
    def agrees(self) -> bool:
        """The second transcript has the expected words here, or words that mean the same."""
        return all(span.verdict == "match" for span in self.again)


def look(
    first: Comparison, spans: Sequence[Span], audio: Piece, recogniser: Recogniser
) -> Iterator[tuple[Span, Evidence]]:
    """Lazily, one stretch of audio at a time."""
    words, language = first.heard.words, first.expected.language
    for window in _windows(first, range(len(words))):
        inside = [span for span in spans if _words_of(first, span).start in window]
        if not inside:
            continue
        start, end = _edges(first, window)
        start = max(start, audio.start_sample)
        pcm = audio.pcm[start - audio.start_sample : max(0, end - audio.start_sample)]
        again = [word.later(start) for word in recogniser.listen_again(pcm, language)]
        second = Comparison(first.expected, [*words[: window.start], *again, *words[window.stop :]])
        second_window = range(window.start, window.start + len(again))
        rivals = {
            span: tuple(s for s in second.spans if s.kind not in SLIPS and _touch(span, s))
            for span in inside
        }
        contests = {
            span: [
                *_contest(first, window, span),
                *(c for s in rivals[span] for c in _contest(second, second_window, s)),
            ]
            for span in inside
        }
        texts = sorted({text for each in contests.values() for c in each for text in c})
        fits = recogniser.weigh(pcm, texts, language) if texts else []
        fit = dict(zip(texts, fits, strict=True))
        for span in inside:
            twice = "".join(_sound(second, each) for each in rivals[span])
            steady = bool(rivals[span]) and _sound(first, span) in twice
            yield span, Evidence(_odds(contests[span], fit), rivals[span], steady)


def _sound(comparison: Comparison, span: Span) -> str:
    return sound_of(comparison.got(span.heard), comparison.expected.language)


def _odds(contests: list[list[str]], fit: dict[str, float | None]) -> float | None:
    odds = []
    for heard, *expected in contests:
        known = [score for text in expected if (score := fit[text]) is not None]
        if (rival := fit[heard]) is None or not known:
            return None
        odds.append(rival - max(known))
    return max(odds, default=None)


def _touch(one: Span, other: Span) -> bool:
    a, b = one.expected, other.expected
    # The "un" of an opposite may have been heard as part of the word before.
    reach = 0 if a and b and other.kind not in REVERSALS else 1
    return a.start < b.stop + reach and b.start < a.stop + reach


def _words_of(comparison: Comparison, span: Span) -> range:
    """Missing words belong with the word before them."""
    start, end = comparison.heard.characters(span.heard)
    last = comparison.heard.word_at(max(0, end - 1))
    return range(comparison.heard.word_at(start) if span.heard else last, last + 1)


def _windows(comparison: Comparison, whole: range) -> list[range]:
    """Runs of words of a few seconds each, divided at the longest pauses outside any span."""
    words = comparison.heard.words
    held = set()
    for span in comparison.spans:
        touched = _words_of(comparison, span)
        held |= set(range(touched.start + 1, touched.stop + (not span.heard)))
    windows, waiting = [], [whole]
    while waiting:
        run = waiting.pop()
        cuts = [at for at in run[1:] if at not in held]
        if not cuts or words[run[-1]].end_sample - words[run[0]].start_sample <= _WINDOW:
            windows.append(run)
            continue
        middle = (run.start + run.stop) // 2
        cut = max(
            cuts,
            key=lambda at: (words[at].start_sample - words[at - 1].end_sample, -abs(at - middle)),
        )
        waiting += [range(cut, run.stop), range(run.start, cut)]
    return windows


def _edges(comparison: Comparison, window: range) -> tuple[int, int]:
    words = comparison.heard.words
    start, end = words[window[0]].start_sample, words[window[-1]].end_sample
    if window.start:
        start -= min(_MARGIN, (start - words[window.start - 1].end_sample) // 2)
    else:
        start -= _OUTER_MARGIN
    if window.stop < len(words):
        end += min(_MARGIN, (words[window.stop].start_sample - end) // 2)
    else:
        end += _OUTER_MARGIN
    return start, end


def _contest(comparison: Comparison, window: range, span: Span) -> list[list[str]]:
    """The window as heard, then with the span put right in each likely spelling. Or nothing."""
    heard = comparison.heard
    written = _due(comparison, span)
    if written is None or max(len(span.heard), len(span.expected)) > _MOST_WEIGHED_TOKENS:
        return []
    first, last = heard.offsets[window.start], heard.offsets[window.stop] - 1
    start, end = (min(max(at, first), last) for at in heard.characters(span.heard))
    before, after = heard.text[first:start], heard.text[end:last]
    language = comparison.expected.language
    said = " ".join(corrected(word, language) for word in spoken(written, language))
    spellings = {written, said, said.capitalize()}
    wanted = comparison.wanted(span.expected)
    if span.kind is not Kind.SLOT and all(token.text.isdigit() for token in wanted):
        spellings.add("".join(token.text for token in wanted))
    texts = [heard.text[first:last], *(f"{before} {each} {after}" for each in sorted(spellings))]
    return [[_tidy(text) for text in texts]] if window else []


def _due(comparison: Comparison, span: Span) -> str | None:
    """What should have been said there. Of a slot, that is known only if it must equal a value."""
    if span.kind is not Kind.SLOT:
        return comparison.written(span.expected)
    slots = comparison.items[span.expected.start : span.expected.stop]
    rules = (comparison.expected.rules.get(s.name) for s in slots if isinstance(s, Slot))
    return next((rule.equals for rule in rules if rule and span.heard), None)


def _tidy(text: str) -> str:
    """Mend the punctuation around a splice, and end with a stop so that ending early has a cost."""
    text = re.sub(r"(?:\s*[.,!?])*?\s*([.,!?])(?=\s+[^\s.,!?]|\s*$)", r"\1", text)
    text = " ".join(text.split()).strip(" ,").lstrip(".!? ")
    return text if text.endswith((".", "!", "?")) else f"{text}."
