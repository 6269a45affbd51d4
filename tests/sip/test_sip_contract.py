"""The contract of every Line, on SIP."""

import pytest
from lines import test_contract
from lines.test_contract import *  # noqa: F403

from support.sip_rig import SIP_RIGS

pytestmark = pytest.mark.realtime


@pytest.fixture(autouse=True)
def _on_sip(monkeypatch):
    monkeypatch.setattr(test_contract, "RIGS", SIP_RIGS)
