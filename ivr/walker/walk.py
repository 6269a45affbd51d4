"""Walks one path: dial, listen, grade, move, and hang up whatever happens."""

import asyncio
import contextlib
import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from dialproof.ivr.audio.levels import measure
from dialproof.ivr.audio.pcm import samples, seconds
from dialproof.ivr.audio.piece import MARGIN
from dialproof.ivr.dialling.cleared import Cleared
from dialproof.ivr.errors import LineError, TesterError
from dialproof.ivr.flow.inputs import Move
from dialproof.ivr.flow.model import Node
from dialproof.ivr.flow.paths import Path, Step
from dialproof.ivr.grading.adherence import grade
from dialproof.ivr.grading.blame import LATE_KEY, excuse, withdraw
from dialproof.ivr.grading.reading import Share, text_of
from dialproof.ivr.grading.visit import Bearings, misrouted
from dialproof.ivr.ports import Line
from dialproof.ivr.record.call import CallRecord, Event, Input, Measurements, Recording, Visit
from dialproof.ivr.record.redact import redact
from dialproof.ivr.sound.compare import Print
from dialproof.ivr.walker import outcomes
from dialproof.ivr.walker.call import Call
from dialproof.ivr.walker.tester import Route, Tester
from dialproof.ivr.walker.turn import Turn
from dialproof.ivr.walker.typeahead import SHORTEST, TypeAhead

# A key needs about this long to reach the menu and be recognised.
_KEY_TRAVEL_S = 0.3


@dataclass(frozen=True)
class Outcome:
    record: CallRecord
    recording: Recording
    # The line must be reopened before it is used again.
    line_failed: bool
    # Secrets that were sent, and not seen to be accepted.
    rejected: set[str]
    # Typing ahead may have caused what went wrong, so the path needs a full walk.
    redial: bool


def blank_record(path: Path) -> CallRecord:
    walk = [Visit(node=step.node.id, expected=step.node.prompt) for step in path.steps]
    return CallRecord(path=path.nodes, inputs=path.inputs, walk=walk)


class Walk:
    def __init__(
        self,
        line: Line,
        path: Path,
        tester: Tester,
        on_node: Callable[[str], None],
        *,
        may_type_ahead: bool = True,
    ) -> None:
        self._line = line
        self._path = path
        self._tester = tester
        self._on_node = on_node
        self._may_type_ahead = tester.fast and may_type_ahead
        self._call = Call(line, tester)
        self._record = blank_record(path)
        self._gradings: list[asyncio.Task[None]] = []
        # For each step that was reached, the input that began its turn.
        self._led_by: dict[int, Input | None] = {}
        self._redial = False

    async def run(self, number: Cleared) -> Outcome:
        record, line_failed = self._record, False
        try:
            try:
                await self._line.dial(number)
                await self._walk()
            except TesterError as exc:
                record.tester_fault, line_failed = str(exc), isinstance(exc, LineError)
            finally:
                line_failed |= not await self._hang_up()
            for grading in self._gradings:
                try:
                    await grading
                except TesterError as exc:
                    record.tester_fault = record.tester_fault or str(exc)
        finally:
            for grading in self._gradings:
                grading.cancel()
            if self._call.transcriber:
                self._call.transcriber.cancel()
        return await asyncio.to_thread(self._conclude, line_failed)

    async def _hang_up(self) -> bool:
        hanging_up = asyncio.ensure_future(self._line.hang_up())
        try:
            await asyncio.shield(hanging_up)
        except asyncio.CancelledError:
            with contextlib.suppress(LineError):
                await hanging_up
            raise
        except LineError as exc:
            self._record.notes.append(str(exc))
            return False
        return True

    async def _walk(self) -> None:
        call, memory = self._call, self._tester.memory
        turns = self._path.turns
        first, start, due = 0, 0, 0
        route: Route = ()
        previous: Node | None = None
        typed: TypeAhead | None = None
        for steps, following in itertools.zip_longest(turns, turns[1:]):
            move = following[0].move if following else None
            self._on_node(steps[0].node.id)
            turn = Turn(call, self._tester, steps, start)
            turn.due_sample = due
            key = self._record.keys[-1] if self._record.keys else None
            self._led_by |= dict.fromkeys(range(first, first + len(steps)), key)

            ahead = await self._opening(turn, route, move, first)
            if not ahead:
                await turn.listen()
                walk_on = await self._grade(turn, route, first, previous, move, sure=bool(typed))
                if typed and await self._went_wrong(typed, route[:-1], first):
                    return
                if not walk_on:
                    return
            if move is None:
                return
            start = await self._send(move, steps[-1], following[0], None if ahead else turn)
            due = call.sent_until
            if move.kind == "wait":
                due = turn.spoken_until + samples(steps[-1].node.input_timeout_seconds)
            if ahead:
                start = await ahead.cut(move)
                self._record.walk[first + len(steps) - 1].end_sample = start
                if await ahead.was_ignored():
                    self._fall_back(route, "the system ignores keys during that prompt")
                    memory.no_type_ahead.add(route)
                    return
            typed, previous, first = ahead, steps[-1].node, first + len(steps)
            route = (*route, f"{move.kind} {move.text}")

    async def _opening(
        self, turn: Turn, route: Route, move: Move | None, first: int
    ) -> TypeAhead | None:
        memory, timing = self._tester.memory, self._tester.timing
        recording = memory.openings.get(route)
        if not (self._may_type_ahead and recording and move and move.kind in ("keys", "speech")):
            return None
        if route in memory.no_type_ahead or self._is_risky(turn, move):
            return None
        ahead = TypeAhead(self._call, recording)
        patience_s = timing.prompt_timeout_s if route else timing.answer_timeout_s
        if not await ahead.confirm(turn, self._call.now + samples(patience_s)):
            return None
        for index, due in enumerate(turn.dues):
            visit = self._record.walk[first + index]
            visit.status, visit.checked_by = "passed", "opening"
            visit.why = "Confirmed by its opening only. Another call of this run heard it in full."
            visit.start_sample, visit.end_sample = ahead.start_sample, self._call.now
            if index == 0:
                outcomes.check_response(visit, due.step.node, self._due_from(turn, visit))
        return ahead

    async def _went_wrong(self, typed: TypeAhead, route: Route, first: int) -> bool:
        """After typing ahead, believe only a pass, a hang-up, or another node's prompt."""
        visits = (v for v in self._record.walk[first:] if v.status in ("failed", "unsure"))
        visit = next(visits, None)
        if visit is None:
            return False
        if visit.key_ignored or await typed.was_ignored() or not visit.checked_by:
            if visit.kind == "hangup" and not await typed.was_ignored():
                return False
            self._tester.memory.no_type_ahead.add(route)
        elif visit.kind in ("routing", "hangup", "silence"):
            return False
        self._fall_back(route, f"{visit.node!r} did not follow as expected")
        return True

    def _fall_back(self, route: Route, cause: str) -> None:
        self._redial = True
        self._record.tester_fault = f"A call that typed ahead was given up: {cause}."

    def _is_risky(self, turn: Turn, move: Move | None) -> bool:
        """A wrong guess about this menu could give away a secret, or take a `never` edge."""
        edges = self._tester.grader.flow.edges_from[turn.dues[-1].step.node.id]
        return bool(move and (move.kind == "secret" or any(edge.never for edge in edges)))

    async def _send(self, move: Move, source: Step, target: Step, turn: Turn | None) -> int:
        """Make the move, and return where the next turn starts."""
        call, began = self._call, self._call.now
        if move.kind == "wait" and turn:
            began = turn.spoken_until + MARGIN
        elif turn and turn.moved_on:
            raise TesterError(
                f"We were too slow to answer {source.node.id!r}, and the menu had moved on. "
                "Use fewer lines at once, or a smaller model."
            )
        if call.ending:
            return began
        key = Input(
            kind=move.kind,
            text=move.shown,
            branch=move.edge.label,
            source=source.node.id,
            destination=target.node.id,
            start_sample=began,
            end_sample=began,
        )
        self._record.keys.append(key)
        if turn and move.kind != "wait":
            key.delay_seconds = seconds(began - turn.spoken_until)
            if key.delay_seconds > source.node.input_timeout_seconds - _KEY_TRAVEL_S:
                call.events.append(Event(kind=LATE_KEY, start_sample=began, end_sample=began))
        try:
            if move.kind == "speech":
                await call.say(self._tester.speech[move.text])
            elif move.kind != "wait":
                await call.press(self._tester.secrets.get(id(move.edge), move.text))
        finally:
            key.end_sample = began if move.kind == "wait" else max(call.sent_until, began)
        if move.kind != "wait" and call.sent_until <= began:
            self._record.keys.pop()  # The call dropped first, so nothing was sent.
        return began

    async def _grade(
        self,
        turn: Turn,
        route: Route,
        first: int,
        previous: Node | None,
        move: Move | None,
        *,
        sure: bool,
    ) -> bool:
        """Grade the turn's nodes, and say whether to walk on.

        A second look is slow. Where the menu is plainly the right one, the key does not wait
        for it, unless `sure`.
        """
        call, tester, walk = self._call, self._tester, self._record.walk
        is_risky = self._is_risky(turn, move)
        gradings = []
        for index, share in enumerate(turn.reading.shares):
            visit, node = walk[first + index], share.due.step.node
            before = previous if not any(s.came for s in turn.reading.shares[:index]) else None
            if share.state == "absent":
                self._pass_over(visit, share, walk[first + index - 1] if index else None)
            elif share.state == "missing":
                walk[first + index] = self._missing(turn, index, before)
                return False
            else:
                work = asyncio.to_thread(tester.grader.bearings, share, turn.heard, before)
                bearings = await call.during(work)
                must_wait = sure or is_risky or not bearings.safe or bool(node.expect)
                gradings.append(
                    asyncio.create_task(
                        self._judge(turn, first, index, bearings, before, urgent=must_wait)
                    )
                )
                self._gradings.append(gradings[-1])
                if must_wait:
                    await call.during(asyncio.shield(gradings[-1]))
                    visit = walk[first + index]
                    is_right = visit.status == "passed" or (
                        visit.kind == "silence" and visit.checked_by is not None
                    )
                    if not is_right and (is_risky or not bearings.safe):
                        return False
            if node.expect and visit.status != "failed":
                wait_s = tester.timing.prompt_timeout_s
                visit.status = "passed" if visit.status == "not_visited" else visit.status
                await outcomes.check_ending(visit, node, call, turn.spoken_until, wait_s)
                visit.end_sample = visit.end_sample or call.now
        self._gradings.append(asyncio.create_task(self._remember(turn, route, first, gradings)))
        return turn.end != "overlong"

    def _pass_over(self, visit: Visit, share: Share, before: Visit | None) -> None:
        if share.due.step.node.optional and not share.due.covered:
            visit.why = "Optional, and not played."
        elif share.due.covered and before:
            visit.status, visit.why = "passed", f"Said once, as the end of {before.node!r}."
        else:
            visit.status, visit.why = "passed", "It has no words."

    def _missing(self, turn: Turn, index: int, previous: Node | None) -> Visit:
        shares = turn.reading.shares
        share = shares[index]
        instead = next((later for later in shares[index:] if later.came), None)
        if instead is None:
            return outcomes.never_came(self._call, turn, share)
        visit = Visit(node=share.due.step.node.id, expected=share.expected.text, status="failed")
        visit.start_sample, visit.end_sample = instead.start_sample, turn.heard.audio.end_sample
        visit.words = [word for word in turn.heard.words if word.end_sample > visit.start_sample]
        visit.heard = text_of(visit.words)
        visit.checked_by = "text" if visit.words else "recording"
        bearings = self._tester.grader.bearings(instead, turn.heard, previous)
        if other := bearings.elsewhere or (instead.due.step.node if bearings.safe else None):
            misrouted(visit, other, previous, share)
        else:
            outcomes.fail(visit, "wording", "What was said in its place fits no node of the flow.")
        return visit

    async def _judge(
        self,
        turn: Turn,
        first: int,
        index: int,
        bearings: Bearings,
        previous: Node | None,
        *,
        urgent: bool,
    ) -> None:
        tester, shares = self._tester, turn.reading.shares
        share = shares[index]
        arguments = (share, turn.heard, bearings, previous)
        if share.state == "recording":
            visit = tester.grader.visit(*arguments)
        else:
            executor = tester.urgent if urgent else tester.background
            loop = asyncio.get_running_loop()
            visit = await loop.run_in_executor(executor, tester.grader.visit, *arguments)
        outcomes.check_cut_off(visit, self._call, turn)
        due = max((s.end_sample - MARGIN for s in shares[:index] if s.came), default=0)
        outcomes.check_response(visit, share.due.step.node, due or self._due_from(turn, visit))
        self._record.walk[first + index] = visit

    def _due_from(self, turn: Turn, visit: Visit) -> int:
        """The first prompt is due from the answer; where no line tells of that, the last ring."""
        return turn.due_sample or min(self._call.answered_at or 0, visit.start_sample + MARGIN)

    async def _remember(
        self, turn: Turn, route: Route, first: int, gradings: Sequence[asyncio.Task[None]]
    ) -> None:
        await asyncio.gather(*gradings)
        visits = self._record.walk[first : first + len(turn.dues)]
        if not turn.reading.complete or any(v.status in ("failed", "unsure") for v in visits):
            return
        memory, audio = self._tester.memory, turn.heard.audio.pcm
        memory.settled.add(turn.reading.signature)
        is_fixed = not (turn.reading.repeated or any(due.varies for due in turn.dues))
        is_whole = all(visit.status == "passed" for visit in visits)
        if self._tester.fast and is_fixed and is_whole and len(audio) >= SHORTEST:
            memory.openings.setdefault(route, await asyncio.to_thread(Print, audio))

    def _conclude(self, line_failed: bool) -> Outcome:
        record, call, grader = self._record, self._call, self._tester.grader
        record.events, record.line = call.events, self._line.name
        record.line_seconds = seconds(call.ending.end_sample if call.ending else call.now)
        if grader.recogniser:
            record.engine, record.model = grader.recogniser.engine, grader.recogniser.model
        rejected = self._rejected()
        for index, visit in enumerate(record.walk):
            if visit.status == "failed":
                fault = excuse(visit, self._led_by[index], call.events)
                if fault := (self._redial and record.tester_fault) or fault:
                    withdraw(record, visit, fault)
        recording = call.recording()
        record.measurements = _measure(call, recording)
        redact(record, recording, grader.flow, self._tester.secrets.values())
        grade(record)
        return Outcome(record, recording, line_failed, rejected, self._redial)

    def _rejected(self) -> set[str]:
        return {
            key.text.strip("<>")
            for index, key in self._led_by.items()
            if key and key.kind == "secret"
            if (visit := self._record.walk[index]).status in ("failed", "unsure")
            if not (visit.kind == "silence" and visit.checked_by)
        }


def _measure(call: Call, recording: Recording) -> Measurements:
    levels = measure(recording.heard, call.pieces)
    pauses = [
        b.start_sample - a.end_sample + 2 * MARGIN for a, b in itertools.pairwise(call.pieces)
    ]
    if call.answered_at is not None:
        last = call.pieces[-1].end_sample - MARGIN if call.pieces else call.answered_at
        pauses.append((call.ending.start_sample if call.ending else call.now) - last)
    return Measurements(
        answer_seconds=None if call.answered_at is None else seconds(call.answered_at),
        longest_silence_seconds=seconds(max(pauses)) if pauses else None,
        speech_dbm0=levels.speech_dbm0 and round(levels.speech_dbm0, 1),
        noise_dbm0=levels.noise_dbm0 and round(levels.noise_dbm0, 1),
        clipped_fraction=round(levels.clipped_fraction, 5),
    )
