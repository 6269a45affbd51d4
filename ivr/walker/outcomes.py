"""Failures that are not about words: no answer, silence, a hang-up, slowness, a wrong ending."""

from dialproof.ivr.audio.frame import Signal
from dialproof.ivr.audio.pcm import samples, seconds
from dialproof.ivr.audio.piece import MARGIN
from dialproof.ivr.audio.tones import ToneKind
from dialproof.ivr.flow.model import Node
from dialproof.ivr.grading.reading import Share
from dialproof.ivr.record.call import Kind, Visit
from dialproof.ivr.walker.call import ENDINGS, Call
from dialproof.ivr.walker.turn import Turn

# After this much sound with no words in it, "silence" would be the wrong complaint.
_UNINTELLIGIBLE = samples(1.5)
# A hang-up any later did not cut the prompt short, even allowing for the time to know its tone.
_CUT_OFF = samples(2.0)
_REFUSALS = (ToneKind.SIT, ToneKind.FAX, Signal.REJECTED, Signal.NO_ANSWER)


def fail(visit: Visit, kind: Kind, why: str) -> None:
    visit.status, visit.kind, visit.why, visit.approvable = "failed", kind, why, False


def never_came(call: Call, turn: Turn, share: Share) -> Visit:
    """The visit of a node that was due, when nothing came in its place."""
    node, move = share.due.step.node, share.due.step.move
    since = turn.spoken_until
    visit = Visit(node=node.id, expected=share.expected.text, start_sample=since)
    visit.end_sample = call.now
    waited = f"{seconds(call.now - since):.0f} s"
    unread = 0 if turn.heard.words or not call.transcriber else len(turn.heard.audio.pcm)
    has_music = any(p.music and p.end_sample > since for p in call.pieces)
    if turn.end == "ringing":
        fail(visit, "not_answered", f"No answer after {waited} of ringing.")
    elif turn.end == "on_hold" and not node.hold:
        fail(visit, "not_answered", f"Still on hold at the limit, so {node.id!r} never came.")
    elif call.ending and (call.answered_at is None and call.ending.kind != Signal.HANGUP):
        fail(visit, "not_answered", f"The call was not answered: {ENDINGS[call.ending.kind]}.")
    elif call.ending:
        kind: Kind = "not_answered" if call.ending.kind in _REFUSALS else "hangup"
        fail(visit, kind, f"The call ended before {node.id!r}: {ENDINGS[call.ending.kind]}.")
    elif unread > _UNINTELLIGIBLE and not any(s.came for s in turn.reading.shares):
        visit.status, visit.start_sample = "unsure", turn.heard.audio.start_sample
        visit.why = "There was sound, but the engine found no words in it. Hear the recording."
    elif has_music:
        fail(visit, "silence", f"Only music for {waited}, where {node.id!r} should speak.")
    else:
        fail(visit, "silence", f"Silence for {waited}, where {node.id!r} should speak.")
        if move and move.kind in ("keys", "speech"):
            visit.why += f" Either {move.shown} had no effect, or the prompt is missing."
    return visit


def check_cut_off(visit: Visit, call: Call, turn: Turn) -> None:
    """Words missing because the line dropped are a hang-up, not wording."""
    if call.ending and visit.kind == "wording" and not turn.reading.complete:
        is_last = visit.end_sample >= turn.spoken_until
        if is_last and call.ending.start_sample - turn.spoken_until < _CUT_OFF:
            cause = ENDINGS[call.ending.kind]
            fail(visit, "hangup", f"The call ended in the middle of {visit.node!r}: {cause}.")


def check_response(visit: Visit, node: Node, due_sample: int) -> None:
    taken_s = visit.response_seconds = max(0, seconds(visit.start_sample + MARGIN - due_sample))
    limit_s = node.max_response_seconds
    if limit_s and taken_s > limit_s and visit.status != "failed":
        fail(visit, "silence", f"It came after {taken_s:.1f} s; the limit is {limit_s:g} s.")


async def check_ending(visit: Visit, node: Node, call: Call, since: int, wait_s: float) -> None:
    """Wait for the transfer or hang-up that a terminal node expects."""

    def is_transferred() -> bool:
        music = (piece.music and piece.end_sample > since for piece in call.pieces)
        return any(ring > since for ring in call.rings) or any(music)

    while not (call.ending or is_transferred()) and call.now - since < samples(wait_s):
        await call.tick()
    if node.expect == "hangup" and is_transferred():
        fail(visit, "routing", "It should hang up, but the call was transferred.")
    elif node.expect == "hangup" and not call.ending:
        # An analogue line often gives no sign of a hang-up, so this proves nothing.
        spoke = any(piece.start_sample > since for piece in call.pieces)
        if spoke or any(event.kind == Signal.ANSWERED for event in call.events):
            fail(visit, "hangup", f"It should hang up, but was still there after {wait_s:g} s.")
        else:
            visit.status = "unsure"
            visit.why = f"No sign of a hang-up in {wait_s:g} s, but this line may not give one."
    elif node.expect == "transfer" and not is_transferred():
        if call.ending:
            fail(visit, "hangup", f"It should transfer the call: {ENDINGS[call.ending.kind]}.")
        else:
            fail(visit, "routing", f"It should transfer, but nothing rang in {wait_s:g} s.")
    elif not visit.checked_by:
        visit.checked_by, visit.why = "ending", f"The {node.expect} came."
