"""The IVR Flow Adherence metric: a call's verdict, from its record alone."""

from collections.abc import Sequence

from dialproof.ivr.record.call import CallRecord, Divergence, Verdict


def grade(record: CallRecord) -> None:
    """Fill in the verdict, the adherence and the first divergence."""
    walked = [visit for visit in record.walk if visit.status != "not_visited"]
    failed = next((visit for visit in walked if visit.status == "failed"), None)
    unsure = next((visit for visit in walked if visit.status == "unsure"), None)
    passed = [visit for visit in walked if visit.status == "passed"]
    record.adherence = len(passed) / len(walked) if walked else None
    record.first_divergence = None
    if failed:
        record.verdict, record.why = "fail", failed.why
        record.first_divergence = Divergence.model_validate(failed, from_attributes=True)
    elif record.tester_fault:
        record.verdict, record.why, record.adherence = "error", record.tester_fault, None
    elif unsure:
        record.verdict, record.why = "unsure", unsure.why
    elif not any(visit.checked_by for visit in passed):
        record.verdict, record.why = "unsure", "This path has no prompt that could be checked."
    else:
        record.verdict, record.why = "pass", ""


def overall(records: Sequence[CallRecord]) -> Verdict:
    """A run passes only if every path was dialled and passed."""
    verdicts = {record.verdict for record in records}
    order: tuple[Verdict, ...] = ("fail", "error", "unsure", "not_run", "pass")
    return next((verdict for verdict in order if verdict in verdicts), "not_run")
