"""Fast mode: confirm a long prompt by its opening, and send the key without hearing it out."""

import asyncio

import numpy as np

from dialproof.ivr.audio.pcm import FRAME, samples
from dialproof.ivr.flow.inputs import Move
from dialproof.ivr.sound.compare import Following, Print, follow
from dialproof.ivr.walker.call import Call
from dialproof.ivr.walker.turn import Turn

# Shorter prompts save too little.
SHORTEST = samples(5.0)
_OPENING = samples(1.5)
_POLL = samples(0.2)
# How long a phone system may go on talking after a key, and after a spoken word.
_GRACE = samples(0.6)
_GRACE_SPOKEN = samples(2.0)
# The real end of a cut-off prompt lies this near to where it stops following its recording.
_DOUBT = samples(0.16)


class TypeAhead:
    def __init__(self, call: Call, recording: Print) -> None:
        self.start_sample = 0
        self._call = call
        self._recording = recording
        self._stops_by = 0

    async def confirm(self, turn: Turn, give_up_at: int) -> bool:
        """Whether the turn opens as the recording does."""
        call = self._call
        call.transcribing = False
        while not call.ending and call.now < give_up_at:
            await call.listen(_POLL)
            first = turn.speech[0] if turn.speech else call.ear.open_piece()
            if first is None or call.now - first.start_sample < _OPENING:
                continue
            self.start_sample = first.start_sample
            following = await self._follow()
            if not following.so_far:
                return False
            if following.approved_sample >= _OPENING:
                return True
        return False

    async def cut(self, move: Move) -> int:
        """After the move: where the prompt stopped, and the next one may begin."""
        call = self._call
        self._stops_by = call.now + (_GRACE_SPOKEN if move.kind == "speech" else _GRACE)
        await call.listen(self._stops_by + _POLL - call.now)
        end = self.start_sample + (await self._follow()).end_sample
        tail = call.ear.audio(end, min(end + _DOUBT, call.now))
        frames = tail[: len(tail) // FRAME * FRAME].reshape(-1, FRAME)
        return end + int(np.argmin(frames.var(axis=1))) * FRAME if len(frames) else end

    async def was_ignored(self) -> bool:
        return self.start_sample + (await self._follow()).end_sample > self._stops_by

    async def _follow(self) -> Following:
        audio = self._call.ear.audio(self.start_sample, self._call.now)
        return await self._call.during(asyncio.to_thread(follow, self._recording, audio))
