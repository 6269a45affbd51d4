from typing import Literal

DraftedFlowDraftedBy = Literal["example", "model", "rules"]

DRAFTED_FLOW_DRAFTED_BY_VALUES: set[DraftedFlowDraftedBy] = {
    "example",
    "model",
    "rules",
}


def check_drafted_flow_drafted_by(value: str) -> DraftedFlowDraftedBy:
    if value in DRAFTED_FLOW_DRAFTED_BY_VALUES:
        return value
    raise TypeError(f"Unexpected value {value!r}. Expected one of {DRAFTED_FLOW_DRAFTED_BY_VALUES!r}")
