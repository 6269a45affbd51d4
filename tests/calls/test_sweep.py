"""Every value of every modem switch gives the right verdict, or a clear error of the tester's.

DIALPROOF_SWEEP_SEED chooses other combinations.
"""

import os
import random
from functools import partial

import pytest

from dialproof.drivers.sim.options import Faults
from dialproof.drivers.sim.switches import CELLULAR, FAMILIES, SWITCHES, settle
from dialproof.ivr.errors import LineError
from support.calls import at_once, dial, ends, says, settings
from support.flows import edge, flow_of

FLOW = flow_of(
    [says("main", "vm-tocallnum"), ends("locked", "confbridge-locked"), ends("full", "conf-full")],
    [edge("main", "locked", "1"), edge("main", "full", "2")],
)
# Each fault, and the findings that are right for it.
SYSTEMS = {
    "healthy": (Faults(), [[]]),
    "misroute": (Faults(misroute={"locked": "full"}), [[("locked", "routing")]]),
    "wording": (Faults(recording={"locked": "conf-unlockednow"}), [[("locked", "wording")]]),
    "busy": (Faults(outcome="busy"), [[("main", "not_answered")]]),
    "hang-up": (Faults(hang_up_s={"locked": 0}), [[("locked", "hangup")], [("locked", "silence")]]),
}
# With these the modem cannot do its job, so each is tried alone.
BROKEN = {
    ("family", "no_class8"): "voice",
    ("cpcmreg", "no_audio"): "audio",
    ("cell_dtmf", "lost"): "No key had any effect",
    ("audio_writes", "stalled"): "stopped taking our audio",
    ("device", "mute"): "answers AT commands",
    ("device", "unplugged"): "unplugged",
    ("device", "wedged"): "Unplug it",
}
# Only a half-duplex modem meets these.
HALF_DUPLEX = {"vts", "gap_ms"}


def has_effect(switch, chosen):
    applies = chosen["family"] in switch.families and switch.name != "family"
    return applies and (switch.name not in HALF_DUPLEX or chosen.get("vtr") == "error")


def combinations(seed):
    """Working modems, until each family and each value has been in one."""
    rng = random.Random(seed)
    working = {s.name: [v for v in s.values if (s.name, v) not in BROKEN] for s in SWITCHES}
    untried = {(name, value) for name, values in working.items() for value in values}
    while untried:
        chosen = {}
        for switch in SWITCHES:
            if switch.name == "family" or has_effect(switch, chosen):
                values = working[switch.name]
                fresh = [value for value in values if (switch.name, value) in untried]
                chosen[switch.name] = rng.choice(fresh or values)
        if untried & set(chosen.items()):
            untried -= set(chosen.items())
            yield chosen


def needs_a_clock(switches):
    settled = settle(switches)
    waits = settled["vrn0"] != "honoured" or settled["delivery"] == "stalls"
    return settled["family"] in CELLULAR or settled["vtr"] == "error" or waits


def outcome(switches, system):
    config = settings(prompt_timeout_seconds=5.0)
    lockstep = not needs_a_clock(switches)
    try:
        faults = SYSTEMS[system][0]
        done = dial(FLOW, faults, None, switches, paths=[0], lockstep=lockstep, config=config)
    except LineError as exc:
        return "error", [], str(exc)
    return done.call.verdict, done.faults, done.call.why


def is_right(switches, system, verdict, faults, why):
    if verdict == "error":
        return needs_a_clock(switches) and not faults and "dialproof itself" not in why
    return verdict == ("pass" if system == "healthy" else "fail") and faults in SYSTEMS[system][1]


@pytest.mark.realtime
def test_working_modems():
    seed = int(os.environ.get("DIALPROOF_SWEEP_SEED", "1"))
    modems, faulty = list(combinations(seed)), list(SYSTEMS)[1:]
    trials = [
        (index, system)
        for index in range(len(modems))
        for system in ("healthy", faulty[(index + seed) % len(faulty)])
    ]
    results = at_once({(i, system): partial(outcome, modems[i], system) for i, system in trials})
    wrong = [
        (modems[index], system, result)
        for (index, system), result in results.items()
        if not is_right(modems[index], system, *result)
    ]
    assert not wrong
    # A half-duplex gap or a busy machine may cost a few calls, but errors are no way to pass.
    errors = [result for result in results.values() if result[0] == "error"]
    assert len(errors) <= len(results) // 3, errors


@pytest.mark.realtime
def test_broken_modems():
    by_name = {switch.name: switch for switch in SWITCHES}
    jobs = {}
    for name, value in BROKEN:
        families = [f for f in ("conexant", "simcom") if f in by_name[name].families]
        for family in FAMILIES[:1] if name == "family" else families:
            switches = {"family": family, name: value}
            jobs[name, value, family] = partial(outcome, switches, "healthy")
    for (name, value, family), (verdict, faults, why) in at_once(jobs).items():
        assert (name, value, family, verdict, faults) == (name, value, family, "error", [])
        assert BROKEN[name, value] in why
