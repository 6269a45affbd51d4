"""What was found in one simulation: its metrics, its calls and their prompts."""

from typing import Literal

from pydantic import BaseModel, Field

from dialproof.daemon.service.approvals import Approval, approve
from dialproof.daemon.store.errors import NotFound
from dialproof.daemon.store.output_listing import list_outputs
from dialproof.daemon.store.runs import MetricOutput, attempts_of, get_simulation, outputs_of
from dialproof.ivr.metrics.definition import Fields, Name
from dialproof.ivr.metrics.output import Finding
from dialproof.ivr.record.call import CallRecord
from dialproof.web.api.collection import Json
from dialproof.web.api.queries import Listing, page_of
from dialproof.web.api.table import Call, Table, Time, many, one

routes = Table()


class Findings(BaseModel):
    findings: list[Finding]


class Output(BaseModel):
    metric_output_id: str
    metric_id: str
    metric_name: str
    status: str
    value: float | str | None
    # None where the metric has no target, or no value.
    passed: bool | None
    explanation: str
    status_reason: str | None
    result: Findings | None
    create_time: Time


class OutputListing(Listing):
    # Clients send these. An output has only one form, and a rerun replaces it.
    view: Literal["BASIC", "FULL"] = "FULL"
    include_superseded: bool = False


class OutputOrOutputs(BaseModel):
    metric: Output | None = None
    metric_outputs: list[Output] = []


def _view(output: MetricOutput) -> Output:
    reason = output.explanation if output.status in ("SKIPPED", "FAILED") else None
    result = Findings(findings=output.findings) if output.findings else None
    return Output(**dict(output), metric_output_id=output.id, status_reason=reason, result=result)


@routes.route(
    "GET /simulations/{simulation_id}/metrics",
    "List a simulation's metric outputs",
    many("metrics", Output),
    query=OutputListing,
)
def _list(call: Call) -> Json:
    page = list_outputs(call.db, call["simulation_id"], call.query(OutputListing).query())
    return page_of("metrics", page, _view)


@routes.route(
    "GET /simulations/{simulation_id}/metrics/{metric_output_id}",
    "Read one output by its id, or a list of outputs by their metric's id",
    OutputOrOutputs,
)
def _get(call: Call) -> Json:
    wanted = call["metric_output_id"]
    for output in outputs_of(call.db, get_simulation(call.db, call["simulation_id"]).id):
        if wanted == output.id:
            return {"metric": _view(output)}
        if wanted == output.metric_id:
            return {"metric_outputs": [_view(output)]}
    raise NotFound(f"The simulation has no metric output with the id {wanted!r}.")


class AttemptResource(BaseModel):
    number: int
    # The simulation's verdict and metrics come from this one.
    counts: bool
    has_audio: bool
    create_time: Time
    record: CallRecord


@routes.route(
    "GET /simulations/{simulation_id}/attempts",
    "List every call made for a simulation, each with its walk",
    many("attempts", AttemptResource, paged=False),
)
def _attempts(call: Call) -> Json:
    attempts = attempts_of(call.db, get_simulation(call.db, call["simulation_id"]).id)
    return {"attempts": [AttemptResource(**dict(a), has_audio=bool(a.audio)) for a in attempts]}


class Approving(Fields):
    nodes: list[Name] = Field(default=[], max_length=5000)


@routes.route(
    "POST /simulations/{simulation_id}/approve",
    "Keep the call's prompts as the recordings that later calls must match",
    one("approval", Approval),
    body=Approving,
)
def _approve(call: Call) -> Json:
    return {"approval": approve(call.station, call["simulation_id"], call.body(Approving).nodes)}
