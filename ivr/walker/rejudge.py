"""Judges a stored call against a newer flow. What the call did not hear can never pass."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from dialproof.ivr.audio.ear import pieces_of
from dialproof.ivr.audio.pcm import Pcm, samples
from dialproof.ivr.audio.piece import MARGIN, Piece
from dialproof.ivr.flow.model import Flow, Node
from dialproof.ivr.flow.paths import Path
from dialproof.ivr.grading.adherence import grade
from dialproof.ivr.grading.blame import excuse, withdraw
from dialproof.ivr.grading.prompt import transcribe
from dialproof.ivr.grading.reading import (
    Due,
    Heard,
    Share,
    dues_of,
    read_nothing,
    read_sound,
    read_without_words,
)
from dialproof.ivr.grading.sharing import read_words
from dialproof.ivr.grading.visit import Grader
from dialproof.ivr.record.call import CallRecord, Input, Visit
from dialproof.ivr.record.redact import BLANK
from dialproof.ivr.walker import outcomes
from dialproof.ivr.walker.call import ENDINGS
from dialproof.ivr.walker.legs import Leg, legs_of

# With less quiet than this before we hung up, the prompt may have gone on.
_HEARD_OUT = samples(0.5)


def rejudge(record: CallRecord, audio: Pcm, tested: Flow, path: Path, grader: Grader) -> CallRecord:
    """Blocks. `tested` is the flow that the call walked, and `path` its route in the grader's."""
    new = record.model_copy(deep=True)
    last = max((n for n, v in enumerate(record.walk) if v.status != "not_visited"), default=0)
    # At a prompt in doubt we may have hung up, and then nothing after it was heard.
    reached = last + 1 if record.walk[last].is_in_doubt else len(record.walk)
    again = _Again(record, new, audio, tested, grader, reached)
    keys: list[Input | None] = [None, *record.keys]
    for leg, key in zip(legs_of(grader.flow, path), keys, strict=False):
        again.turn(leg, key)
    grade(new)
    if new.verdict == "pass" and reached < len(new.walk):
        _doubt(new.walk[reached], "The call was hung up before it, so it was never heard.")
        grade(new)
    return new


@dataclass(frozen=True)
class _Again:
    old: CallRecord
    new: CallRecord
    audio: Pcm
    tested: Flow
    grader: Grader
    reached: int

    def turn(self, leg: Leg, key: Input | None) -> None:
        visits = self.old.walk[leg.first : min(leg.span.stop, self.reached)]
        dues = dues_of(self.grader.flow, leg.steps)[: len(visits)]
        count = next((n for n, visit in enumerate(visits) if not _is_open(visit)), len(visits))
        heard, shares = self._read(dues[:count], visits[:count])
        for index, (old, due) in enumerate(zip(visits, dues, strict=True)):
            at = leg.first + index
            if index < count and heard and shares[index].came:
                previous = None if any(s.came for s in shares[:index]) else leg.previous
                self.new.walk[at] = self._judge(old, shares[index], heard, previous, key)
            elif index < count and old.checked_by not in (None, "ending"):
                _doubt(self.new.walk[at], "Its new text cannot be placed in what was heard.")
            elif self._needs_a_call(old, due, is_reached=any(v.checked_by for v in visits)):
                _doubt(self.new.walk[at], "It has changed, and the call did not keep enough of it.")

    def _read(
        self, dues: Sequence[Due], visits: Sequence[Visit]
    ) -> tuple[Heard | None, list[Share]]:
        """One turn's sound is shared out afresh, as new texts may divide it differently."""
        spoken = [visit for visit in visits if visit.checked_by != "ending" and _has_sound(visit)]
        if not spoken:
            return None, read_nothing(dues).shares
        start, end = spoken[0].start_sample, spoken[-1].end_sample
        grader, audio = self.grader, Piece(start, self.audio[start:end])
        pieces = [replace(p, start_sample=p.start_sample + start) for p in pieces_of(audio.pcm)]
        speech = tuple(piece for piece in pieces if not piece.music) or (audio,)
        heard = Heard(speech, audio, music=tuple(piece for piece in pieces if piece.music))
        if (reading := read_sound(dues, heard, grader.approved)) and reading.complete:
            return heard, reading.shares
        if grader.recogniser is None:
            return heard, read_without_words(dues, heard, grader.approved).shares
        language = grader.flow.language_code
        words = [word for visit in spoken for word in visit.words]
        if not all(visit.words for visit in spoken):
            words = [w.later(start) for w in transcribe(audio.pcm, grader.recogniser, language)]
        heard = replace(heard, words=tuple(words))
        return heard, read_words(dues, heard, language).shares

    def _judge(
        self, old: Visit, share: Share, heard: Heard, previous: Node | None, key: Input | None
    ) -> Visit:
        grader, node = self.grader, share.due.step.node
        visit = grader.visit(share, heard, grader.bearings(share, heard, previous), previous)
        if old.response_seconds is not None:
            due_sample = visit.start_sample + MARGIN - samples(old.response_seconds)
            outcomes.check_response(visit, node, due_sample)
        if previous and key:
            outcomes.check_not_timed_out(visit, key, previous, grader.flow)
        saw_ending = old.is_right and node.expect == self.tested.by_id[node.id].expect
        if visit.status == "passed" and node.expect and not saw_ending:
            _doubt(visit, f"The words are right, but the call did not see the {node.expect}.")
        elif visit.status != old.status and old.is_in_doubt and self._is_cut_short(visit):
            _doubt(visit, "The call was hung up before the prompt had surely ended.")
        span = key.start_sample if key else heard.audio.start_sample, heard.audio.end_sample
        if fault := excuse(visit, key, self.old.events, span):
            withdraw(self.new, visit, fault)
        return visit

    def _is_cut_short(self, visit: Visit) -> bool:
        they_ended = any(event.kind in ENDINGS for event in self.old.events)
        return not they_ended and len(self.audio) - visit.end_sample < _HEARD_OUT

    def _needs_a_call(self, old: Visit, due: Due, *, is_reached: bool) -> bool:
        """For a node with no sound to judge. Its verdict stands while the flow asks the same."""
        step, flow = due.step, self.grader.flow
        before = self.tested.by_id[old.node]
        if old.status == "not_visited":
            return is_reached and before.optional and not due.may_be_absent
        is_same = before == step.node and self.tested.match_threshold == flow.match_threshold
        if old.status == "passed" and not old.checked_by:
            return not due.may_be_absent or before.expect != step.node.expect
        return not is_same and old.kind in (None, "wording")


def _has_sound(visit: Visit) -> bool:
    return visit.status != "not_visited" and bool(visit.checked_by or visit.approvable)


def _is_open(visit: Visit) -> bool:
    """Whether only its words or sound decided it. No new text mends a silence or a hang-up."""
    if visit.status == "not_visited":
        return not visit.end_sample
    if visit.checked_by == "opening" or BLANK in visit.heard:
        return False
    if visit.status == "failed":
        return visit.kind == "wording" or visit.only_late or visit.heard_node is not None
    return not visit.key_ignored


def _doubt(visit: Visit, why: str) -> None:
    visit.status, visit.kind, visit.only_late, visit.approvable = "unsure", None, False, False
    visit.why = f"{why} Resimulate to check it."
