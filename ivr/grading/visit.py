"""The verdict on one node that was heard."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

from dialproof.ivr.audio.pcm import seconds
from dialproof.ivr.audio.piece import MARGIN
from dialproof.ivr.flow.model import Flow, Node
from dialproof.ivr.grading.prompt import judge
from dialproof.ivr.grading.reading import NEAR, Approved, Heard, Share
from dialproof.ivr.grading.routing import after_time_out, node_by_sound, node_by_words
from dialproof.ivr.ports import Recogniser
from dialproof.ivr.record.call import Status, Visit
from dialproof.ivr.sound.compare import SoundMatch, compare
from dialproof.ivr.text.align import keys_offered, similarity
from dialproof.ivr.text.expected import Difference, Judgement, Match, Word, text_of

_STATUS: dict[Match, Status] = {"match": "passed", "unsure": "unsure", "mismatch": "failed"}
_MOST_STRAYS = 2
# How far back from the end of a hold another node's prompt is looked for.
_MOST_SENTENCES = 8


@dataclass(frozen=True)
class Bearings:
    """Where the call seems to be, known before any slow second look."""

    # It is the expected menu, with the expected keys, whatever its wording turns out to be.
    safe: bool
    elsewhere: Node | None = None
    sound: SoundMatch | None = None


@dataclass(frozen=True)
class Grader:
    """Its methods block."""

    flow: Flow
    recogniser: Recogniser | None
    approved: Approved

    def bearings(self, share: Share, heard: Heard, previous: Node | None) -> Bearings:
        """`previous` is the node whose input led straight to this one."""
        step = share.due.step
        take = None if share.due.varies else self.approved(step.node.id, share.expected.text)
        audio = heard.between(share.start_sample, share.end_sample)
        sound = compare(take, audio.pcm) if take else None
        if sound and sound.verdict == "match":
            return Bearings(True, sound=sound)
        if self.recogniser is None:
            other = node_by_sound(self.flow, step.context, audio.pcm, self.approved)
            # With nothing approved yet, the user has asked us to walk on and record.
            is_new = not any(self.approved(step.node.id, w.text) for w in share.due.wordings)
            return Bearings(is_new and not other, None if other is step.node else other, sound)

        text, language = share.expected.text, self.flow.language_code
        own = share.sayings[0]
        score = similarity(text, text_of(own), language)
        # When we are lost, the words shared out to later nodes are part of the same prompt.
        words = own if score >= NEAR else heard.words[heard.words.index(own[0]) :]
        other = None
        if score < 1:
            other = node_by_words(self.flow, step.context, words, score, previous)
        if other is step.node:
            other = None
        same_keys = keys_offered(text, language) == keys_offered(text_of(own), language)
        return Bearings(score >= NEAR and same_keys and not other, other, sound)

    def visit(self, share: Share, heard: Heard, bearings: Bearings, previous: Node | None) -> Visit:
        visit = Visit(
            node=share.due.step.node.id,
            expected=share.expected.text,
            approvable=not share.due.varies,
            start_sample=share.start_sample,
            end_sample=share.end_sample,
            words=[word for saying in share.sayings for word in saying],
        )
        visit.heard = text_of(visit.words)
        sound = bearings.sound
        if share.state == "recording" or (sound and sound.verdict == "match"):
            visit.status, visit.checked_by = "passed", "recording"
            visit.why = "It is the approved recording."
        elif self.recogniser:
            self._by_words(visit, share, heard, self.recogniser)
            if sound and sound.verdict == "unsure":
                # A poor line must not replace a good recording.
                visit.approvable &= visit.status != "passed"
            elif sound and visit.status == "passed":
                visit.checked_by = "rerecorded"
                visit.why = f"The words are right, but it was re-recorded. {sound.why}"
        elif sound:
            visit.status, visit.checked_by = _STATUS[sound.verdict], "recording"
            visit.score = sound.score
            visit.why = f"{sound.why} There is no model to check its words."
            visit.differences = [
                Difference(
                    "",
                    "",
                    sound.verdict,
                    f"{d.kind} sound",
                    *_at(share, d.start_sample, d.end_sample),
                )
                for d in sound.differences
            ]
        else:
            visit.status = "failed" if bearings.elsewhere else "unsure"
            visit.why = "There is no model or approved recording to check it. Hear and approve it."

        if visit.status == "failed":
            visit.kind = "wording"
            if bearings.elsewhere:
                visit.heard = text_of([w for w in heard.words if w.end_sample > share.start_sample])
                visit.end_sample = heard.audio.end_sample
                self.misrouted(visit, bearings.elsewhere, previous, share)
            elif share.due.step.node.hold:
                self._check_exit(visit, share, heard)
        # A paraphrase within the threshold is no pass when another node says just that.
        elif bearings.elsewhere and (visit.status == "unsure" or (visit.score or 1) < 1):
            visit.status, visit.heard_node = "unsure", bearings.elsewhere.id
            visit.why += f" It may be the prompt of {visit.heard_node!r}."
        return visit

    def misrouted(self, visit: Visit, other: Node, previous: Node | None, share: Share) -> None:
        at = f"{seconds(visit.start_sample):.1f} s"
        visit.fail("routing", f"The call reached {other.id!r} in place of {visit.node!r}, at {at}.")
        visit.heard_node = other.id
        move = share.due.step.move
        if not (move and previous) or move.kind == "wait":
            return
        what = f"The {'key' if move.kind == 'keys' else 'input'} {move.shown}"
        if other is previous:
            visit.key_ignored = True
            visit.why = f"{what} had no effect: {other.id!r} was played again."
        elif other.id in after_time_out(self.flow, previous):
            visit.key_ignored = True
            visit.why += f" {what} may have had no effect, as no input leads there too."

    def _check_exit(self, visit: Visit, share: Share, heard: Heard) -> None:
        """A prompt that is nothing like a hold's sequel is shared out to the hold, and fails it."""
        step = share.due.step
        pauses = [p.start_sample for p in heard.pieces if p.start_sample > share.start_sample]
        for start in pauses[-_MOST_SENTENCES:]:
            said = [word for word in heard.words if word.end_sample > start + MARGIN]
            other = node_by_words(self.flow, step.context, said, 0, None) if said else None
            if other and other.id not in (step.node.id, step.node.auto_advance_to):
                at = f"{seconds(start + MARGIN):.1f} s"
                visit.fail("routing", f"The hold at {visit.node!r} led to {other.id!r}, at {at}.")
                visit.heard_node, visit.heard = other.id, text_of(said)
                visit.end_sample = heard.audio.end_sample
                return

    def _by_words(self, visit: Visit, share: Share, heard: Heard, recogniser: Recogniser) -> None:
        # Every saying counts: what passes for a repeat may be an added option.
        judgements = [_judge(share, words, heard, recogniser) for words in share.sayings]
        worst = max(judgements, key=_badness)
        visit.status, visit.checked_by = _STATUS[worst.verdict], "text"
        visit.heard, visit.why, visit.score = worst.heard, worst.why, round(worst.score, 3)
        visit.differences, visit.captured = list(worst.differences), list(worst.captured)
        visit.approvable &= len(share.sayings) == 1
        unread = [
            p for p in heard.wordless if share.start_sample < p.end_sample <= share.end_sample
        ]
        if unread and visit.status == "passed":
            visit.status, at = "unsure", seconds(unread[0].start_sample + MARGIN)
            visit.why = f"The engine found no words in the sound at {at:.1f} s, so hear it."


def _judge(share: Share, words: Sequence[Word], heard: Heard, recogniser: Recogniser) -> Judgement:
    def attempt(words: Sequence[Word], *, is_all: bool) -> Judgement:
        start, end = share.start_sample, share.end_sample
        if not is_all:
            start, end = words[0].start_sample - MARGIN, words[-1].end_sample + 2 * MARGIN
        return judge(share.expected, words, heard.between(start, end), recogniser)

    judgement = attempt(words, is_all=len(share.sayings) == 1)
    if judgement.verdict != "match" and len(kept := _less_music(share, words, heard)) < len(words):
        return min(judgement, attempt(kept, is_all=False), key=_badness)
    return judgement


def _less_music(share: Share, words: Sequence[Word], heard: Heard) -> Sequence[Word]:
    """Without the stray words that an engine makes of the music at either end."""
    before, after = (
        len(list(itertools.takewhile(heard.may_be_music, side[:_MOST_STRAYS])))
        for side in (words, words[::-1])
    )
    cuts = itertools.product(range(before + 1), range(after + 1))
    text, language = share.expected.text, share.expected.language
    return max(
        filter(None, (words[first : len(words) - last] for first, last in cuts)),
        key=lambda kept: similarity(text, text_of(kept), language),
    )


def _badness(judgement: Judgement) -> int:
    return list(_STATUS).index(judgement.verdict)


def _at(share: Share, start: int, end: int) -> tuple[int, int]:
    return share.start_sample + start, share.start_sample + end
