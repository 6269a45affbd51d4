"""What the stack's events leave out, read from its trace of SIP messages."""

import asyncio
import logging
import re
from collections.abc import Callable

_HEAD = re.compile(r"(TX|RX) [^\n]*\n(?:SIP/2.0 (\d{3}))?")
_CSEQ = re.compile(r"^CSeq *: *(\d+) +(INVITE|BYE|CANCEL)", re.I | re.M)
_CALL_ID = re.compile(r"^(?:Call-ID|i) *: *(\S+)", re.I | re.M)


class Wire(logging.Handler):
    """Reports `response` for each one to our INVITE, and `media` for each description."""

    def __init__(self, report: Callable[..., None]) -> None:
        super().__init__()
        # Our requests that still lack a final response.
        self.unsettled: set[tuple[str, ...]] = set()
        self._report = report
        self._loop = asyncio.get_running_loop()
        self._call_id = ""

    def emit(self, record: logging.LogRecord) -> None:
        self._loop.call_soon_threadsafe(self._read, record.getMessage())

    def _read(self, text: str) -> None:
        head, cseq, call_id = _HEAD.match(text), _CSEQ.search(text), _CALL_ID.search(text)
        if not (head and cseq and call_id):
            return
        request, status = (call_id[1], *cseq.groups()), int(head[2] or 0)
        if head[1] == "TX":
            if not status:
                self.unsettled.add(request)
            if not status and cseq[2] == "INVITE":
                self._call_id = call_id[1]
            return
        if status >= 200:
            self.unsettled.discard(request)
        if call_id[1] != self._call_id or cseq[2] != "INVITE":
            return
        if status:
            self._report("response", status=status)
        if "\nm=audio " in text:
            self._report("media", takes_events="telephone-event" in text.lower())
