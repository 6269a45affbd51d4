"""Grades the nodes of each turn into the walk, and says whether it is safe to go on."""

import asyncio
from collections.abc import Sequence

from dialproof.ivr.audio.pcm import samples
from dialproof.ivr.audio.piece import MARGIN
from dialproof.ivr.flow.model import Node
from dialproof.ivr.grading.reading import Share
from dialproof.ivr.grading.visit import Bearings
from dialproof.ivr.record.call import Visit
from dialproof.ivr.text.expected import text_of
from dialproof.ivr.walker import outcomes
from dialproof.ivr.walker.call import Call
from dialproof.ivr.walker.tester import Tester
from dialproof.ivr.walker.turn import Turn
from dialproof.ivr.walker.typeahead import remember_opening

_NOT_PLAYED = "Optional, and not played."


class Marker:
    def __init__(self, call: Call, tester: Tester, walk: list[Visit]) -> None:
        # Some outlast their turn, and even the call. The walk is whole once all are done.
        self.gradings: list[asyncio.Task[None]] = []
        self._call = call
        self._tester = tester
        self._walk = walk

    def mark_opening(self, turn: Turn, start_sample: int) -> None:
        visits = self._walk[turn.leg.span]
        wordings = dict(self._tester.memory.openings[turn.leg.route].signature)
        for visit, due in zip(visits, turn.dues, strict=True):
            if due.step.node.optional and visit.node not in wordings:
                visit.why = _NOT_PLAYED
                continue
            visit.status, visit.checked_by = "passed", "opening"
            visit.expected = wordings.get(visit.node, due.wordings[0].text)
            visit.why = "Confirmed by its opening only. Another call of this run heard it in full."
            visit.start_sample, visit.end_sample = start_sample, self._call.now
        first = next(visit for visit in visits if visit.checked_by)
        node = self._tester.grader.flow.by_id[first.node]
        outcomes.check_response(first, node, turn.due_from(start_sample))

    async def mark(self, turn: Turn, *, sure: bool) -> bool:
        """Grade the turn's nodes, and say whether to walk on.

        A second look is slow. Where the menu is plainly the right one, the key does not wait
        for it, unless `sure`.
        """
        call, walk = self._call, self._walk
        earlier = len(self.gradings)
        for index, share in enumerate(turn.reading.shares):
            at, node = turn.leg.first + index, share.due.step.node
            if share.state == "missing":
                walk[at] = await self._missing(turn, index)
                return False
            if share.state == "absent":
                _pass_over(walk[at], share, walk[at - 1])
            elif not await self._mark_heard(turn, index, sure=sure):
                await outcomes.listen_for_life(call, turn, walk[at])
                return False
            if node.expect and walk[at].status != "failed":
                since = share.end_sample - MARGIN if share.came else turn.spoken_until
                wait = samples(self._tester.timing.prompt_timeout_s)
                await outcomes.check_ending(walk[at], node, call, since, wait)
                # A hang-up is known too late to be timed.
                if node.expect == "transfer" and walk[at].checked_by == "ending":
                    self._check_timing(walk[at], turn, index)
        self.gradings.append(asyncio.create_task(self._remember(turn, self.gradings[earlier:])))
        return turn.end != "overlong" and not (call.ending and turn.stopped_short)

    async def _mark_heard(self, turn: Turn, index: int, *, sure: bool) -> bool:
        share = turn.reading.shares[index]
        bearings = await self._bearings(turn, share, index)
        # "Not accepted" is close to "accepted", and walking on might send the secret again.
        needs_a_pass = turn.leg.is_risky or turn.follows_secret or not bearings.safe
        must_wait = sure or needs_a_pass or bool(share.due.step.node.expect)
        grading = asyncio.create_task(self._judge(turn, index, bearings, urgent=must_wait))
        self.gradings.append(grading)
        if must_wait:
            await self._call.during(asyncio.shield(grading))
        return self._walk[turn.leg.first + index].is_right or not needs_a_pass

    async def _bearings(self, turn: Turn, share: Share, index: int) -> Bearings:
        if share.state == "recording":
            return Bearings(safe=True)
        arguments = share, turn.heard, _previous(turn, index)
        return await self._call.during(asyncio.to_thread(self._tester.grader.bearings, *arguments))

    async def _missing(self, turn: Turn, index: int) -> Visit:
        share = turn.reading.shares[index]
        instead = next((later for later in turn.reading.shares[index:] if later.came), None)
        if instead is None:
            return outcomes.never_came(self._call, turn, share)
        visit = Visit(node=share.due.step.node.id, expected=share.expected.text)
        visit.start_sample, visit.end_sample = instead.start_sample, turn.heard.audio.end_sample
        visit.words = [word for word in turn.heard.words if word.end_sample > visit.start_sample]
        visit.heard = text_of(visit.words)
        visit.checked_by = "text" if visit.words else "recording"
        bearings = await self._bearings(turn, instead, index)
        if other := bearings.elsewhere or (instead.due.step.node if bearings.safe else None):
            self._tester.grader.misrouted(visit, other, _previous(turn, index), share)
        else:
            visit.fail("wording", "What was said in its place fits no node of the flow.")
        return visit

    async def _judge(self, turn: Turn, index: int, bearings: Bearings, *, urgent: bool) -> None:
        tester, shares = self._tester, turn.reading.shares
        share, previous = shares[index], _previous(turn, index)
        arguments = (share, turn.heard, bearings, previous)
        if share.state == "recording":
            visit = tester.grader.visit(*arguments)
        else:
            executor = tester.urgent if urgent else tester.background
            loop = asyncio.get_running_loop()
            visit = await loop.run_in_executor(executor, tester.grader.visit, *arguments)
        self._check_timing(visit, turn, index)
        self._walk[turn.leg.first + index] = visit

    def _check_timing(self, visit: Visit, turn: Turn, index: int) -> None:
        due = turn.due_from(visit.start_sample, index)
        outcomes.check_response(visit, turn.leg.steps[index].node, due)
        if index:
            outcomes.check_hold(visit, turn.hold_limit(index - 1))
        if (previous := _previous(turn, index)) and turn.key:
            outcomes.check_not_timed_out(visit, turn.key, previous, self._tester.grader.flow)

    async def _remember(self, turn: Turn, gradings: Sequence[asyncio.Task[None]]) -> None:
        await asyncio.gather(*gradings)
        visits = self._walk[turn.leg.span]
        if turn.reading.complete and not any(visit.is_in_doubt for visit in visits):
            self._tester.memory.settled.add((turn.leg.entry, turn.reading.signature))
            if self._tester.fast and all(visit.is_right for visit in visits):
                await asyncio.to_thread(remember_opening, self._tester, turn)


def _previous(turn: Turn, index: int) -> Node | None:
    """The node whose input led straight to this share of the turn."""
    return None if any(share.came for share in turn.reading.shares[:index]) else turn.leg.previous


def _pass_over(visit: Visit, share: Share, before: Visit) -> None:
    if share.due.covered:
        visit.status, visit.why = "passed", f"Said once, as the end of {before.node!r}."
    elif share.due.silent:
        visit.status, visit.why = "passed", "It has no words."
    else:
        visit.why = _NOT_PLAYED
