from typing import Literal

CallRecordVerdict = Literal["error", "fail", "not_run", "pass", "skipped", "unsure"]

CALL_RECORD_VERDICT_VALUES: set[CallRecordVerdict] = {
    "error",
    "fail",
    "not_run",
    "pass",
    "skipped",
    "unsure",
}


def check_call_record_verdict(value: str) -> CallRecordVerdict:
    if value in CALL_RECORD_VERDICT_VALUES:
        return value
    raise TypeError(f"Unexpected value {value!r}. Expected one of {CALL_RECORD_VERDICT_VALUES!r}")
