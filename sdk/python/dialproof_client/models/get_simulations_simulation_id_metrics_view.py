from typing import Literal

GetSimulationsSimulationIdMetricsView = Literal["BASIC", "FULL"]

GET_SIMULATIONS_SIMULATION_ID_METRICS_VIEW_VALUES: set[GetSimulationsSimulationIdMetricsView] = {
    "BASIC",
    "FULL",
}


def check_get_simulations_simulation_id_metrics_view(value: str) -> GetSimulationsSimulationIdMetricsView:
    if value in GET_SIMULATIONS_SIMULATION_ID_METRICS_VIEW_VALUES:
        return value
    raise TypeError(
        f"Unexpected value {value!r}. Expected one of {GET_SIMULATIONS_SIMULATION_ID_METRICS_VIEW_VALUES!r}"
    )
