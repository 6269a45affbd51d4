"""What the caller presses or says to take an edge."""

import random
import re
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from rstr.xeger import Xeger

from dialproof.ivr.audio.dtmf import is_keypad
from dialproof.ivr.dialling.rules import begins_with_emergency
from dialproof.ivr.flow.model import Edge, Node

_TRIES = 200
_INVALID_WORD = "pineapple"


@dataclass(frozen=True)
class Move:
    """One turn of the caller's. For a secret, `text` is its name."""

    kind: Literal["keys", "speech", "wait", "secret"]
    text: str
    edge: Edge

    @property
    def shown(self) -> str:
        return f"<{self.text}>" if self.kind == "secret" else self.text


class Menu:
    """A node with its outgoing edges, indexed so that a wide menu stays cheap."""

    def __init__(self, node: Node, edges: Sequence[Edge]) -> None:
        self._node = node
        inputs = [edge for edge in edges if edge.event == "input" and edge.input]
        self._patterns = [edge for edge in inputs if edge.match_type == "regex"]
        self._literals: dict[str, list[Edge]] = {}
        for edge in inputs:
            if edge.match_type != "regex":
                self._literals.setdefault(str(edge.input).casefold(), []).append(edge)
        self.takes_secret = any(edge.secret for edge in inputs)

    def move(self, edge: Edge) -> Move | None:
        """None if no input is known that takes this edge and no other."""
        if edge.secret:
            return Move("secret", edge.secret, edge)
        if edge.event == "no_input":
            return Move("wait", "", edge)
        text = edge.value or self._text(edge)
        if not text:
            return None
        if is_keypad(text) and "voice" not in (edge.input_mode, self._node.input_mode):
            return Move("keys", self.terminated(text), edge)
        return Move("speech", text, edge)

    def terminated(self, keys: str) -> str:
        terminator = self._node.dtmf.terminator or ""
        return keys if keys.endswith(terminator) else keys + terminator

    def rivals(self, edge: Edge, text: str) -> list[Edge]:
        """The other edges that this input would also take."""
        found = [*self._literals.get(text.casefold(), ())]
        found += [other for other in self._patterns if other.accepts(text)]
        return [other for other in found if other is not edge and may_coincide(edge, other)]

    def never_edge_hit(self, edge: Edge) -> Edge | None:
        """A `never` edge that the first keys of this edge's own `value` would take."""
        move = self.move(edge) if edge.value not in (None, edge.input) else None
        early = self.taken_by(edge, str(edge.value)) if move and move.kind == "keys" else []
        return next((other for other in early if other.never), None)

    def _text(self, edge: Edge) -> str | None:
        if edge.event == "invalid_input":
            return self._invalid(edge)
        return self._generated(edge) if edge.match_type == "regex" else edge.input

    def _invalid(self, edge: Edge) -> str | None:
        if self.takes_secret:
            return None  # A made-up PIN could lock the account.
        if self._node.input_mode == "voice":
            return _INVALID_WORD
        # 0 is left out: it so often rings an operator, whatever the menu says.
        texts = [key * (self._node.dtmf.length or 1) for key in "78654329*1"]
        starts = {literal[0] for literal in self._literals}
        free = [text for text in texts if not self.taken_by(edge, text)]
        return min(free, key=lambda text: text[0] in starts, default=None)

    def _generated(self, edge: Edge) -> str | None:
        fallback = None
        words = []
        for text in _examples(edge):
            if not edge.accepts(text) or self.rivals(edge, text):
                continue
            if not is_keypad(text):
                words += [text] if re.fullmatch(r"\w[\w' ]*", text) else []
            elif self._fits(text) and not begins_with_emergency(text):
                # A menu may act on the first keys alone, so those should lead nowhere else.
                early = self.taken_by(edge, text)
                if not early:
                    return text
                if fallback is None and not any(other.never for other in early):
                    fallback = text
        return fallback or min(words, key=len, default=None)

    def taken_by(self, edge: Edge, keys: str) -> list[Edge]:
        return [other for n in range(len(keys)) for other in self.rivals(edge, keys[: n + 1])]

    def _fits(self, keys: str) -> bool:
        dtmf = self._node.dtmf
        return len(keys) <= dtmf.max_digits and dtmf.length in (None, len(keys))


def may_coincide(one: Edge, other: Edge) -> bool:
    """False when their conditions or input modes keep two edges apart."""
    if {one.input_mode, other.input_mode} == {"dtmf", "voice"}:
        return False
    return one.applies({**one.when, **other.when})


class _Frugal(random.Random):
    """Keeps repeats short, and stops patterns whose nested repeats multiply."""

    draws = 0

    def randint(self, a: int, b: int) -> int:
        self.draws += 1
        if self.draws > 20 * _TRIES:
            raise ValueError("too many repeats")
        return super().randint(a, min(b, a + self.choice((0, 1, 3, 15))))


def _examples(edge: Edge) -> Iterator[str]:
    """Candidates for a pattern. They are seeded, so a flow always dials the same values."""
    rng = _Frugal(zlib.crc32(f"{edge.source} {edge.input}".encode()))
    maker = Xeger(rng, star_plus_limit=1000)
    for _ in range(_TRIES):
        try:
            text = maker.xeger(str(edge.input))
        except (re.error, ValueError, IndexError, KeyError):
            return  # RE2 syntax that the generator lacks: the edge needs a `value`.
        # "." and "\w" yield any character, where the user meant any key.
        yield re.sub(r"[^0-9*#]", lambda _: rng.choice("23456789"), text)
        yield text
