"""The settings of alerts: when they are raised, and where they go."""

from dialproof.config.table import Table


class Alerts(Table):
    pass
