"""Hours in which no call starts."""

from dataclasses import dataclass
from datetime import datetime, time


@dataclass(frozen=True)
class QuietHours:
    """An end at or before the start falls on the next day. `weekdays` are the starting days."""

    start: time
    end: time
    weekdays: frozenset[int] = frozenset(range(7))  # Monday is 0.

    def covers(self, local: datetime) -> bool:
        today, clock = local.weekday(), local.time()
        if self.start < self.end:
            return today in self.weekdays and self.start <= clock < self.end
        if clock >= self.start:
            return today in self.weekdays
        return clock < self.end and (today - 1) % 7 in self.weekdays
