"""Where the fix for a failed node belongs."""

from typing import Literal

from dialproof.ivr.grading.reading import NEAR
from dialproof.ivr.record.call import Kind, Visit
from dialproof.ivr.record.redact import BLANK
from dialproof.ivr.text.align import keys_offered, similarity

# The last two are gaps in the flow's coverage, unless the phone system is wrong.
Fix = Kind | Literal["new_option", "unknown_prompt"]


def fix_of(visit: Visit, language: str) -> Fix | None:
    """None for a node that did not fail."""
    if visit.kind != "wording" or not visit.heard or BLANK in visit.heard:
        return visit.kind
    # An addition makes a short prompt unlike its text, though all of that text was said.
    wrong = [d for d in visit.differences if d.verdict != "match"]
    is_added_to = bool(wrong) and not any(d.expected for d in wrong)
    if not is_added_to and similarity(visit.expected, visit.heard, language) < NEAR:
        return "unknown_prompt"
    is_new = keys_offered(visit.heard, language) > keys_offered(visit.expected, language)
    return "new_option" if is_new else "wording"
