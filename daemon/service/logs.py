"""The daemon's log, on standard error. A line names its run, call and phone line."""

import logging
import sys

NAMES = ("run", "call", "line")


class _Formatter(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        names = "".join(f" {n}={getattr(record, n)}" for n in NAMES if getattr(record, n, None))
        text = f"{self.formatTime(record)} {record.levelname}{names} {record.message.strip()}"
        # A user's text must not pass for a line of ours.
        return "".join(c if c.isprintable() else " " for c in text)


def start_logging() -> None:
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(_Formatter())
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    logging.getLogger("dialproof").setLevel(logging.INFO)
