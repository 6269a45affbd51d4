"""Generates both clients from the OpenAPI document, into the folder given. `make sdk` runs it."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from dialproof.web.api.openapi import document
from dialproof.web.api.routes import ALIASES, ROUTES

HERE = Path(__file__).parent.absolute()
PYTHON, TYPESCRIPT = "python/dialproof_client", "typescript/src/schema.ts"


def generate(target: Path) -> None:
    by_hand = (HERE / PYTHON / "upload.py").read_bytes()
    shutil.rmtree(target / PYTHON, ignore_errors=True)
    (target / PYTHON).parent.mkdir(parents=True, exist_ok=True)
    # The generator looks for ruff on the path.
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    with tempfile.NamedTemporaryFile("w", suffix=".json") as spec:
        json.dump(document([route for route in ROUTES if route not in ALIASES]), spec)
        spec.flush()
        python = ["openapi-python-client", "generate", "--meta=none", "--fail-on-warning"]
        python += ["--path", spec.name, "--output-path", str(target / PYTHON)]
        python += ["--config", str(HERE / "python" / "generator.json")]
        typescript = [str(HERE / "typescript/node_modules/.bin/openapi-typescript"), spec.name]
        typescript += ["--default-non-nullable=false", "--output", str(target / TYPESCRIPT)]
        rules = ["--quiet", "--no-cache", "--config", str(HERE / "python" / "pyproject.toml")]
        tidy = ["ruff", "check", *rules, "--fix-only", str(target / PYTHON)]
        layout = ["ruff", "format", *rules, str(target / PYTHON)]
        try:
            for command in (python, typescript, tidy, layout):
                subprocess.run(command, check=True, env={**os.environ, "PATH": path})
        finally:
            (target / PYTHON).mkdir(exist_ok=True)
            (target / PYTHON / "upload.py").write_bytes(by_hand)
    (target / PYTHON / "py.typed").touch()


if __name__ == "__main__":
    generate(Path(sys.argv[1]).absolute())
