"""What users do with the Test Center's drafts and history."""

from dataclasses import replace

from dialproof.daemon.runs.station import Station
from dialproof.daemon.service import library
from dialproof.daemon.service.deleting import remove_audio
from dialproof.daemon.store.center import erase_call, get_call, get_draft, put_draft
from dialproof.daemon.store.kinds import METRICS
from dialproof.ivr.metrics.definition import IVR_FLOW_ADHERENCE


def save_draft(station: Station, draft_id: str) -> str:
    """Makes the draft a flow, once, and returns its metric's id."""
    with station.db.write():
        stored = get_draft(station.db, draft_id)
        if stored.metric_id:
            return stored.metric_id
        fields = {"metric_name": stored.name, "metric_type": IVR_FLOW_ADHERENCE}
        metric = library.create(station, METRICS, {**fields, "ivr_flow": stored.draft.flow})
        put_draft(station.db, replace(stored, metric_id=metric.id))
        return metric.id


def delete_call(station: Station, call_id: str) -> None:
    """What it added to a draft stays."""
    remove_audio(station, erase_call(station.db, get_call(station.db, call_id).id))
