"""dialproof without its `sip` and `sound` extras."""

import os

import pytest

from support.cli import dialproof
from support.walking import EXAMPLE_FILE, settings_for

LINES = {
    "sip": {"server": "127.0.0.1"},
    "sound": {"input": "card", "output": "card", "hook": "person"},
}


@pytest.mark.parametrize("kind", LINES)
def test_a_line_names_the_extra_that_it_lacks(tmp_path, kind):
    hide = "import sys; sys.modules.update(baresip=None, pyaudio=None)"
    (tmp_path / "sitecustomize.py").write_text(hide)
    settings = settings_for(tmp_path, kind=kind, **LINES[kind])
    env = os.environ | {"PYTHONPATH": str(tmp_path)}
    for command in ("doctor", tmp_path / "absent"), ("test", EXAMPLE_FILE, "--number", "100"):
        done = dialproof(*command, "--config", settings, env=env)
        said = done.stdout + done.stderr
        assert done.returncode == 3 and f"pip install 'dialproof[{kind}]'" in said, said
        assert "Traceback" not in said
