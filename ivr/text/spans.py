"""The places where a transcript departs from the expected text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from dialproof.ivr.audio.pcm import samples
from dialproof.ivr.text.align import keys_offered
from dialproof.ivr.text.edits import Edits, Step
from dialproof.ivr.text.expected import Captured, Expected, Match, SlotRule, Word
from dialproof.ivr.text.languages import negations, word_set
from dialproof.ivr.text.meaning import SLIPS, Kind, classify, gist
from dialproof.ivr.text.normal import tokens
from dialproof.ivr.text.slots import Item, Slot, broken_rule, template
from dialproof.ivr.text.sounds import likeness, sound_of
from dialproof.ivr.text.token import Token
from dialproof.ivr.text.transcript import Transcript
from dialproof.ivr.text.values import plain_value

# Real words this alike are as likely to be misheard as changed.
_DOUBTFUL_LIKENESS = 0.6
_MOST_PEELED = 12
_ARTICLES = word_set("a an the this that your")
_SENTENCE_PAUSE = samples(0.5)
_SENTENCE_WORDS = word_set("is are was has have will can please")


@dataclass(frozen=True)
class Span:
    """Expected items, and the heard tokens that stand in their place."""

    expected: range
    heard: range
    kind: Kind
    verdict: Match
    why: str
    likeness: float = 0.0


class Comparison:
    def __init__(self, expected: Expected, words: Sequence[Word]) -> None:
        self.expected = expected
        self.items = template(expected.text, expected.language)
        self.heard = Transcript(words, expected.language)
        self.captured: list[Captured] = []
        self.spans: list[Span] = []
        steps = Edits(self.items, self.heard.tokens, expected.language).steps(
            len(self.heard.tokens)
        )
        at = 0
        for state, group in groupby(zip(steps, self._states(steps), strict=True), lambda s: s[1]):
            run = [step for step, _ in group]
            items = range(at, at := at + sum(step.expected is not None for step in run))
            if state == "differs":
                self.spans += self._peeled(items, range(run[0].heard.start, run[-1].heard.stop))
            elif state == "slot":
                for index, step in zip(items, run, strict=True):
                    self._capture(index, step.heard)
        if self.spans and self._only_turns_options_round():
            why = "each key is still paired with its option"
            self.spans = [
                replace(span, kind=Kind.REWORDED, verdict="match", why=why) for span in self.spans
            ]

    def written(self, items: range) -> str:
        """These items as the flow spells them."""
        if not items:
            return ""
        return self.expected.text[self.items[items[0]].start : self.items[items[-1]].end]

    def wanted(self, items: range) -> list[Token]:
        return [item for item in self.items[items.start : items.stop] if isinstance(item, Token)]

    def got(self, taken: range) -> Sequence[Token]:
        return self.heard.tokens[taken.start : taken.stop]

    def _states(self, steps: list[Step]) -> list[str]:
        """A difference takes in the whole of any number or contraction that it touches."""
        sources = []
        states = []
        for index, taken in steps:
            item = None if index is None else self.items[index]
            token = self.heard.tokens[taken.start] if taken else None
            sources.append({(side, x.start) for side, x in enumerate((item, token)) if x})
            same = isinstance(item, Token) and token and item.text == token.text
            states.append("slot" if isinstance(item, Slot) else "same" if same else "differs")
        for order in (range(len(steps)), range(len(steps))[::-1]):
            touched: set[tuple[int, int]] = set()
            for at in order:
                if states[at] == "differs" or (states[at] == "same" and sources[at] & touched):
                    states[at] = "differs"
                    touched |= sources[at]
        return states

    def _peeled(self, items: range, taken: range) -> list[Span]:
        """A harmless word at either end is set apart, so that it clouds no other difference."""
        whole = self._span(items, taken)
        if (
            whole.kind in SLIPS - {Kind.NAME}
            or not items
            or not taken
            or len(items) + len(taken) < 3
        ):
            return [whole]
        for end, rest in ((slice(1), slice(1, None)), (slice(-1, None), slice(-1))):
            if _whole_word(self.items, items[end][0]) and _whole_word(
                self.heard.tokens, taken[end][0]
            ):
                edge = self._span(items[end], taken[end])
                pair = {token.text for token in (*self.wanted(items[end]), *self.got(taken[end]))}
                harmless = edge.kind in (Kind.SAME_SOUND, Kind.TYPO) or (
                    pair <= _ARTICLES and whole.kind in (Kind.WORD, Kind.INFLECTION)
                )
                if harmless and len(items) < _MOST_PEELED:
                    others = self._peeled(items[rest], taken[rest])
                    return [edge, *others] if rest.start else [*others, edge]
        return [whole]

    def _span(self, items: range, taken: range) -> Span:
        language = self.expected.language
        wanted, got = self.wanted(items), self.got(taken)
        before = _text(self.items[items.start - 1]) if items.start else ""
        after = _text(self.items[items.stop]) if items.stop < len(self.items) else ""
        kind = classify(wanted, got, before, after, language)
        if kind is not Kind.SAME_SOUND and self._alters_critical_value(items, got):
            kind = Kind.CRITICAL
        alike = likeness(sound_of(wanted, language), sound_of(got, language))
        if kind in SLIPS or kind is Kind.REWORDED:
            return Span(items, taken, kind, "match", kind.value, alike)
        return Span(items, taken, kind, "mismatch", kind.value, alike)

    def _alters_critical_value(self, items: range, got: Sequence[Token]) -> bool:
        if not self.expected.critical_values:
            return False
        wanted = [_text(item) for item in self.items]
        changed = [*wanted[: items.start], *(token.text for token in got), *wanted[items.stop :]]
        phrases = (tokens(value, self.expected.language) for value in self.expected.critical_values)
        return any(_count(phrase, wanted) != _count(phrase, changed) for phrase in phrases)

    def _capture(self, index: int, taken: range) -> None:
        slot, language = self.items[index], self.expected.language
        assert isinstance(slot, Slot)
        got = self.got(taken)
        rule = self.expected.rules.get(slot.name, SlotRule())
        value = plain_value(slot.type, got, language)
        fault: str | None
        if value is None:
            fault = f"is not a valid {slot.type} value" if got else "is missing"
        else:
            self.captured.append(Captured(slot.name, value, *self.heard.samples(taken)))
            fault = broken_rule(slot, rule, got, value, language) or self._swallowed(slot, taken)
        if fault:
            why = f"{slot.name} {fault}"
            self.spans.append(Span(range(index, index + 1), taken, Kind.SLOT, "mismatch", why))

    def _swallowed(self, slot: Slot, taken: range) -> str | None:
        """What a slot holds that is no part of a value."""
        rule = self.expected.rules.get(slot.name, SlotRule())
        if rule.equals is not None:
            return None
        got, language = self.got(taken), self.expected.language
        if any(token.text in negations(language) for token in got):
            return "holds a negation"
        if slot.type != "any":
            return None
        text = self.heard.text[slice(*self.heard.characters(taken))]
        if language.startswith("en") and keys_offered(text.replace("{", ""), language):
            return "holds a menu option"
        own_sentence = re.search(r"(^|[.!?:])\s*$", self.expected.text[: slot.start]) and re.match(
            r"\s*($|[.!?])", self.expected.text[slot.end :]
        )
        for at in range(1, len(got)):
            gap = self.heard.text[got[at - 1].end : got[at].start]
            stop = bool(re.search(r"[.!?] ", gap)) and got[at - 1].end - got[at - 1].start > 3
            stop |= self.heard.pause_before(taken[at]) >= _SENTENCE_PAUSE
            words = max(sum(t.text.isalpha() for t in side) for side in (got[:at], got[at:]))
            if (stop and words > 1) or (got[at].text in _SENTENCE_WORDS and not own_sentence):
                return "holds an added sentence"
        return None

    def _only_turns_options_round(self) -> bool:
        """ "Press 1 for sales" against "For sales, press 1", all through the menu."""
        if any(span.kind in (Kind.SLOT, Kind.CRITICAL) for span in self.spans):
            return False
        sides = [
            [word for word in gist([_text(item) for item in side]) if word != "press"]
            for side in (self.items, self.heard.tokens)
        ]
        keys = [[word for word in side if word in "0123456789*#"] for side in sides]
        words = [[word for word in side if word not in keys[0]] for side in sides]
        if not keys[0] or keys[0] != keys[1] or words[0] != words[1]:
            return False
        # The count of words before each key: a key moves from before its option to after it.
        early, late = sorted(
            [at - nth for nth, at in enumerate(i for i, w in enumerate(side) if w in keys[0])]
            for side in sides
        )
        return early[1:] == late[:-1] and all(a < b for a, b in zip(early, late, strict=True))


def doubtful(span: Span) -> bool:
    """Whether the text alone leaves open that the engine misheard."""
    return span.kind in (Kind.WORD, Kind.INFLECTION) and span.likeness >= _DOUBTFUL_LIKENESS


def _whole_word(items: Sequence[Item], at: int) -> bool:
    """Not one digit of a number, or half of a contraction."""
    return [item.start for item in items[max(0, at - 1) : at + 2]].count(items[at].start) == 1


def _text(item: Item) -> str:
    return item.text if isinstance(item, Token) else "{}"


def _count(phrase: tuple[str, ...], words: list[str]) -> int:
    return sum(tuple(words[at : at + len(phrase)]) == phrase for at in range(len(words)))
