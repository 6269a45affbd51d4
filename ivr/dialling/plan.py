"""A line's dial plan: what that line dials for a number."""

import re
from dataclasses import dataclass
from typing import Literal

from dialproof.ivr.errors import InputError

# National and international prefixes, by country code.
_PREFIXES = {
    "1": ("1", "011"),
    "33": ("0", "00"),
    "44": ("0", "00"),
    "49": ("0", "00"),
    "61": ("0", "0011"),
    "81": ("0", "010"),
    "91": ("0", "00"),
}
_ITU_INTERNATIONAL_PREFIX = "00"


@dataclass(frozen=True)
class DialPlan:
    """The defaults suit a voice modem on a direct line."""

    outside_prefix: str = ""
    after_prefix: Literal["", ",", "W"] = ""
    extension_digits: int = 5
    extensions: tuple[re.Pattern[str], ...] = ()
    country_code: str | None = None
    national_prefix: str | None = None
    international_prefix: str | None = None
    dials_plus: bool = False
    dials_sip: bool = False
    dials_pauses: bool = True

    @property
    def is_mobile(self) -> bool:
        return self.dials_plus and not self.dials_sip

    def localise(self, keys: str) -> str:
        """A + number as it is dialled from this line's country. Others stay as they are."""
        if not keys.startswith("+") or (self.dials_plus and not self.outside_prefix):
            return keys
        digits, home = keys[1:], self.country_code
        if home is None:
            # Most calls are domestic. North America needs no international prefix for its own
            # numbers, and most other countries accept their own behind 00.
            if digits.startswith("1") and self.international_prefix in (None, "011"):
                return digits
            return (self.international_prefix or _ITU_INTERNATIONAL_PREFIX) + digits
        national, international = _PREFIXES.get(home, (None, None))
        if digits.startswith(home):
            key, digits = "national_prefix", digits.removeprefix(home)
            prefix = national if self.national_prefix is None else self.national_prefix
        else:
            key, prefix = "international_prefix", self.international_prefix or international
        if prefix is None:
            raise InputError(f"To dial {keys} from country {home}, set the line's {key}.")
        return prefix + digits

    def prefix_for(self, keys: str) -> str:
        """What goes before these typed keys: nothing for an extension, or where it is typed."""
        number = keys.partition(",")[0]
        internal = len(number) <= self.extension_digits or any(
            pattern.fullmatch(number) for pattern in self.extensions
        )
        if not self.outside_prefix or number == self.outside_prefix:
            return ""
        if internal and not keys.startswith("+"):
            return ""
        return self.outside_prefix + self.after_prefix
