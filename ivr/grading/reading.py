"""Which part of what was heard in one turn belongs to which node.

Nodes that auto-advance arrive as one stream, perhaps with no pause between them, and some of
them may be left out or said again. Nothing here is a verdict, except that a node found by its
approved recording needs no other check.
"""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from dialproof.ivr.audio.pcm import Pcm, samples
from dialproof.ivr.audio.piece import MARGIN, Piece
from dialproof.ivr.flow.model import Flow
from dialproof.ivr.flow.paths import Step
from dialproof.ivr.sound.compare import Print, follow
from dialproof.ivr.text.align import reached_end, similarity, split
from dialproof.ivr.text.expected import Expected, Word
from dialproof.ivr.text.normal import tokens
from dialproof.ivr.text.slots import slots_in

# The approved recording of a node's wording, if there is one.
Approved = Callable[[str, str], Print | None]

# From this score up, a prompt is the expected one with a flaw, rather than another prompt.
NEAR = 0.7
# A menu said again after this long a pause has timed out; said at once, it is a fault.
_TIMED_OUT = samples(1.5)
# Sound that outlasts the approved recording by more than this may be an added word.
_OVERHANG = samples(0.12)


@dataclass(frozen=True)
class Due:
    """A node that a turn should bring."""

    step: Step
    wordings: tuple[Expected, ...]
    # The node before it ends with the same words, so they need not come twice.
    covered: bool

    @property
    def silent(self) -> bool:
        return not self.wordings[0].text

    @property
    def may_be_absent(self) -> bool:
        return self.covered or self.silent or self.step.node.optional

    @property
    def varies(self) -> bool:
        """It sounds different on each call, so no recording can stand for it."""
        return bool(self.step.node.hold or any(slots_in(w.text) for w in self.wordings))


def dues_of(flow: Flow, steps: Sequence[Step]) -> list[Due]:
    dues: list[Due] = []
    for step in steps:
        wordings = flow.expected(step.node, step.context)
        own = tokens(wordings[0].text, flow.language_code)
        before = dues[-1].wordings if dues and not dues[-1].step.node.optional else ()
        ends = [tokens(wording.text, flow.language_code)[-len(own) :] for wording in before]
        dues.append(Due(step, wordings, bool(own and ends) and all(end == own for end in ends)))
    return dues


@dataclass(frozen=True, eq=False)
class Heard:
    """The speech of one turn. `audio` runs from its first piece to its last."""

    pieces: tuple[Piece, ...]
    audio: Piece
    words: tuple[Word, ...] = ()

    def between(self, start: int, end: int) -> Piece:
        origin = self.audio.start_sample
        start = max(start, origin)
        return Piece(start, self.audio.pcm[start - origin : max(end - origin, 0)])

    def after(self, start: int) -> Pcm:
        return self.between(start, self.audio.end_sample).pcm

    def speech_after(self, sample: int) -> int | None:
        """Where the speech that goes on past this point begins."""
        later = (p for p in self.pieces if p.end_sample - MARGIN > sample + _OVERHANG)
        return next((max(piece.start_sample, sample) for piece in later), None)


@dataclass(frozen=True)
class Share:
    due: Due
    expected: Expected
    # "absent" is allowed; "missing" has not come, and must.
    state: Literal["recording", "heard", "absent", "missing"]
    start_sample: int = 0
    end_sample: int = 0
    # The words of each time that it was said in full.
    sayings: tuple[tuple[Word, ...], ...] = ()

    @property
    def came(self) -> bool:
        return self.state in ("recording", "heard")


@dataclass(frozen=True)
class Reading:
    shares: list[Share]
    # The last prompt has been heard to its end.
    complete: bool
    # What came so far is right, and a whole node is still to come.
    awaiting: bool = False
    # The menu timed out and started again.
    repeated: bool = False
    # What came last is the opening of its prompt, and no more.
    stopped_short: bool = False

    @property
    def signature(self) -> tuple[tuple[str, str], ...]:
        return tuple((s.due.step.node.id, s.expected.text) for s in self.shares if s.came)


def text_of(words: Sequence[Word]) -> str:
    return " ".join(word.text for word in words)


def _not_heard(due: Due) -> Share:
    return Share(due, due.wordings[0], "absent" if due.may_be_absent else "missing")


def read_nothing(dues: Sequence[Due]) -> Reading:
    shares = [_not_heard(due) for due in dues]
    complete = all(share.state == "absent" for share in shares)
    return Reading(shares, complete, awaiting=not complete)


def read_sound(dues: Sequence[Due], heard: Heard, approved: Approved) -> Reading | None:
    """None once the audio departs from the approved recordings."""
    shares, at, under_way = _recorded_shares(dues, heard, approved)
    if not under_way and heard.speech_after(at) is not None:
        return None
    rest = read_nothing(dues[len(shares) :])
    if under_way:
        return Reading(shares + rest.shares, complete=False)
    return replace(rest, shares=shares + rest.shares)


def _recorded_shares(
    dues: Sequence[Due], heard: Heard, approved: Approved
) -> tuple[list[Share], int, bool]:
    """The leading nodes found by sound, where they end, and whether the next has begun."""
    shares: list[Share] = []
    at = heard.audio.start_sample
    for due in dues:
        if (start := heard.speech_after(at)) is None:
            break
        takes = [(w, approved(due.step.node.id, w.text)) for w in due.wordings if not due.varies]
        found = [(w, follow(take, heard.after(start))) for w, take in takes if take]
        if whole := [(f.end_sample, wording) for wording, f in found if f.whole]:
            length, wording = max(whole, key=lambda pair: pair[0])
            at = start + length
            shares.append(Share(due, wording, "recording", start, at))
        elif any(following.so_far for _, following in found):
            return shares, at, True
        elif due.may_be_absent:
            shares.append(_not_heard(due))
        else:
            break
    while shares and shares[-1].state == "absent":
        shares.pop()
    return shares, at, False


def read_without_words(dues: Sequence[Due], heard: Heard, approved: Approved) -> Reading:
    """With no model, share out what no recording explains by the lengths of the texts."""
    shares, at, under_way = _recorded_shares(dues, heard, approved)
    start = heard.speech_after(at)
    rest = dues[len(shares) :]
    takers = [due for due in rest if not due.may_be_absent]
    if start is None:
        return Reading(shares + read_nothing(rest).shares, complete=False)
    end = heard.audio.end_sample
    if not takers:
        # Speech was added after the last recording, or an optional prompt has none yet.
        takers = [due for due in rest if due.step.node.optional][:1]
        if not takers and shares:
            shares[-1] = replace(shares[-1], state="heard", end_sample=end)
    left = sum(len(due.wordings[0].text) for due in takers)
    for due in rest:
        if due not in takers or start is None:
            shares.append(_not_heard(due))
            continue
        size = len(due.wordings[0].text)
        guess = start + (end - start) * size // left
        left -= size
        ends = [piece.end_sample for piece in heard.pieces[:-1] if piece.end_sample > start]
        cut = min(ends, key=lambda sample: abs(sample - guess), default=guess) if left else end
        shares.append(Share(due, due.wordings[0], "heard", start, cut))
        start = heard.speech_after(cut)
    return Reading(shares, complete=False, stopped_short=under_way)


@dataclass(frozen=True)
class _Rendition:
    """One way to say a node. `cut_off` is the start of one more announcement."""

    wording: Expected
    times: int
    cut_off: str = ""

    @property
    def texts(self) -> list[str]:
        return [self.wording.text] * self.times + [self.cut_off] * bool(self.cut_off)


def read_words(dues: Sequence[Due], heard: Heard, language: str) -> Reading:
    if not heard.words:
        return read_nothing(dues)
    chosen = _best_renditions(dues, heard, language)
    texts = [text for rendition in chosen for text in rendition.texts]
    if not texts:  # Speech where none was due has to be answered for by some node.
        chosen[-1] = _Rendition(dues[-1].wordings[0], 1)
        texts = chosen[-1].texts
    parts = split(texts, heard.words, language)
    remaining = iter(parts)
    shares = []
    for due, rendition in zip(dues, chosen, strict=True):
        own = [tuple(next(remaining)) for _ in rendition.texts]
        if sayings := tuple(part for part in own[: rendition.times] if part):
            words = [word for part in own for word in part]
            start, end = _bounds(words[0], words[-1], heard)
            shares.append(Share(due, rendition.wording, "heard", start, end, sayings))
        else:
            shares.append(_not_heard(due))

    said = [(text, text_of(part)) for text, part in zip(texts, parts, strict=True) if part]
    last = max((index for index, share in enumerate(shares) if share.came), default=0)
    to_come = any(share.state == "missing" for share in shares[last:])
    ended = reached_end(*said[-1], language)
    on_track = all(similarity(text, words, language) >= NEAR for text, words in said)
    return Reading(
        shares,
        complete=ended and not to_come,
        awaiting=to_come and (on_track or bool(shares[last].due.step.node.hold)),
        repeated=len(shares[-1].sayings) > 1,
        stopped_short=not ended and _is_opening(*said[-1], language),
    )


def _is_opening(text: str, said: str, language: str) -> bool:
    words, count = text.split(), len(said.split())
    # A cut may leave half a word, which the engine makes into any other.
    whole_words = said.rsplit(" ", 1)[0]
    return count < len(words) and (
        count <= 2 or similarity(" ".join(words[: count - 1]), whole_words, language) >= NEAR
    )


def _best_renditions(dues: Sequence[Due], heard: Heard, language: str) -> list[_Rendition]:
    """Improve one node's rendition at a time, since all combinations could be millions."""
    pauses = [b.start_sample - a.end_sample for a, b in itertools.pairwise(heard.pieces)]
    may_repeat = max(pauses, default=0) >= _TIMED_OUT and not dues[-1].step.node.terminal
    written = sum(len(wording.text.split()) for due in dues for wording in due.wordings)
    spare = range(max(0, len(heard.words) - written), len(heard.words))
    options = [_renditions(due, spare, may_repeat and due is dues[-1]) for due in dues]
    chosen = [renditions[0] for renditions in options]
    said = text_of(heard.words)

    def fit(index: int, candidate: _Rendition) -> float:
        trial = [*chosen[:index], candidate, *chosen[index + 1 :]]
        return similarity(" ".join(t for r in trial for t in r.texts), said, language)

    for _, index in itertools.product(range(2), range(len(dues))):
        if len(options[index]) > 1:
            chosen[index] = max((fit(index, r), -n, r) for n, r in enumerate(options[index]))[2]
    return chosen


def _renditions(due: Due, spare: range, may_repeat: bool) -> list[_Rendition]:
    """`spare` is how many of the heard words may be an announcement's."""
    absent = [_Rendition(due.wordings[0], 0)] if due.may_be_absent else []
    if due.silent:
        return absent
    said = []
    for wording in due.wordings:
        if due.step.node.hold:
            words = wording.text.split()
            least, most = max(1, int(0.8 * spare.start / len(words))), spare.stop // len(words) + 1
            said += [_Rendition(wording, times) for times in range(least, most + 1)]
            said += [
                _Rendition(wording, times, " ".join(words[:count]))
                for times in range(max(1, most - 4), most + 1)
                for count in range(1, len(words))
            ]
        else:
            said += [_Rendition(wording, times) for times in range(1, 2 + may_repeat)]
    return absent + said


def _bounds(first: Word, last: Word, heard: Heard) -> tuple[int, int]:
    """Word times are rough, so a node's audio ends at a pause wherever there is one."""
    before = heard.words.index(first) - 1
    after = heard.words.index(last) + 1
    opening, closing = _piece_of(first, heard), _piece_of(last, heard)
    start, end = opening.start_sample, closing.end_sample
    if before >= 0 and _piece_of(heard.words[before], heard) is opening:
        start = (heard.words[before].end_sample + first.start_sample) // 2
    if after < len(heard.words) and _piece_of(heard.words[after], heard) is closing:
        end = (last.end_sample + heard.words[after].start_sample) // 2
    return start, end


def _piece_of(word: Word, heard: Heard) -> Piece:
    middle = (word.start_sample + word.end_sample) // 2
    return next((piece for piece in heard.pieces if middle <= piece.end_sample), heard.pieces[-1])
