"""Finds an emergency number at each place where some exchange could start reading one."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass

EMERGENCY_NUMBERS = frozenset({"911", "112", "999", "000", "110", "119"})
# A line may sit behind a PBX that nobody told us about.
USUAL_PREFIXES = ("9", "0", "8")
# This many digits with no pause make a whole national number.
FULL_LENGTH = 10

# Codes that withhold or show the caller's number, where they have no * or #.
_CALLER_ID_CODES = ("141", "1470", "1167", "1182", "1831", "1832", "184", "186", "3651")
_INTERNATIONAL_PREFIXES = ("+", "00", "011", "0011", "010")
_CODE_DIGITS = range(4)  # In a service code or a country code.
_USUAL_CODE_DIGITS = (0, 2)  # As in *67, or the end of #31#.
# How people call for help from an office. A PBX may put these through whatever its prefix.
_ALWAYS_ROUTED = ("9911", "91911")
# These too, until a line's settings say that its prefix is another.
_USUALLY_ROUTED = ("9999", "9112", "8911", "0911", "0112", "0110", "0119", "0999", "0000")


@dataclass(frozen=True)
class Sighting:
    number: str
    behind: str
    alone: bool  # No digit follows at once, so it cannot be the start of another number.
    assumed: bool  # We only guess that what comes before it is a prefix or a code.

    @property
    def certain(self) -> bool:
        """A call for help, whatever the settings say of it."""
        return self.alone and not self.assumed


def sightings(
    dialled: str,
    numbers: Collection[str],
    prefixes: Collection[str],
    guess_prefixes: bool = True,
    own_prefix_known: bool = False,
) -> list[Sighting]:
    """The emergency numbers that `dialled` begins with, bare or behind prefixes and codes."""
    groups = re.split("[,W]", dialled)
    keys = "".join(groups)
    pauses = {len("".join(groups[:count])) for count in range(len(groups) + 1)}

    def past(starts: Iterable[int], heads: Collection[str]) -> set[int]:
        return {at + len(head) for at in starts for head in heads if keys.startswith(head, at)}

    def past_code(starts: Iterable[int], lengths: Collection[int] = _CODE_DIGITS) -> set[int]:
        return {at + length for at in starts for length in lengths}

    def digits_from(at: int) -> int:
        group = keys[at : min((pause for pause in pauses if pause > at), default=at)]
        return len(re.split("[*#]", group.removeprefix("+"))[0])

    def stacked(starts: set[int], heads: Collection[str], abroad: bool = False) -> set[int]:
        found, new = set(), starts
        while new:
            found |= new
            countries = past_code(past(new, _INTERNATIONAL_PREFIXES)) if abroad else set()
            new = (past(new, heads) | countries) - found
        return found

    # A new number can begin after any pause (a second dial tone) or service code.
    symbols = [at + 1 for at, key in enumerate(keys) if key in "*#"]
    starts = stacked(pauses | past_code(symbols) | past([0], "+"), prefixes)
    if guess_prefixes:
        # Stacking guesses without limit would refuse 0800 0... and 909 99..., so a whole
        # national number gets one guess, and anything shorter gets them all.
        short = {at for at in starts | {0} if digits_from(at) < FULL_LENGTH}
        starts |= stacked(past(starts, USUAL_PREFIXES), prefixes)
        starts |= stacked(short, (*prefixes, *USUAL_PREFIXES, *_CALLER_ID_CODES), abroad=True)
    # North American exchanges put 1-911 through.
    starts |= {at + 1 for at in starts if keys.startswith("1911", at)}

    sure = pauses | past_code(symbols, _USUAL_CODE_DIGITS) | past([0], "+")
    sure = stacked(sure, (*prefixes, *_CALLER_ID_CODES), abroad=True)
    # With nothing before it, 1911 may be an extension.
    sure |= {at + 1 for at in sure if at and keys.startswith("1911", at)}
    routed = _ALWAYS_ROUTED + (() if own_prefix_known else _USUALLY_ROUTED)
    sure |= {end - len("911") for end in past(sure, routed)}
    return [
        Sighting(number, keys[:at], end in pauses or not keys[end].isdigit(), at not in sure)
        for at in sorted(starts)
        for number in sorted(numbers)
        if keys.startswith(number, at)
        for end in [at + len(number)]
    ]
