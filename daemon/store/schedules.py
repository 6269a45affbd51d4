"""A schedule's fields."""

from dialproof.ivr.metrics.definition import Fields, Name


class Schedule(Fields):
    display_name: Name
    run_template_id: Name
    schedule_expression: Name
    schedule_timezone: Name = "UTC"
    enabled: bool = True
