"""A daemon with one simulated line, for live calls."""

import contextlib

from dialproof.daemon.store import center
from dialproof.drivers.sim.options import Habits
from support.calls import MENU, system
from support.daemon import running, station_of


@contextlib.contextmanager
def phone_box(*, lockstep=True, **tables):
    with (
        system(MENU, habits=Habits(ring_s=0, after_hang_up="busy"), lockstep=lockstep) as sim,
        contextlib.closing(station_of(sim.lines, **tables)) as station,
        running(station, lockstep=lockstep) as daemon,
    ):
        yield sim, station, daemon


def history(station):
    return center.list_calls(station.db)[0]
