"""An agent's opening hours, which decide the flow that each call expects."""

from datetime import datetime
from typing import Literal

from dialproof.ivr.metrics.definition import Fields, Name

Hours = Literal["open", "closed", "holiday"]


class OpeningHours(Fields):
    # The IVR Flow Adherence metrics that hold the flows for those times.
    closed_metric_id: Name
    holiday_metric_id: Name | None = None

    def at(self, moment: datetime) -> list[Hours]:
        """What holds at that moment, then whatever else holds within the grace window."""
        raise NotImplementedError

    def metric_id(self, hours: Hours) -> str:
        return (hours == "holiday" and self.holiday_metric_id) or self.closed_metric_id
