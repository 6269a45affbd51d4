"""Secrets: read from outside and never stored. Only the fact of a rejection is kept."""

import asyncio
import contextlib
import fcntl
import os
from collections.abc import AsyncIterator
from datetime import UTC, datetime
from pathlib import Path

import platformdirs

from dialproof.daemon.store.files import replacing
from dialproof.ivr.errors import InputError

_MAX_BYTES = 1024
_POLL_S = 0.1


def read_secret(name: str) -> str:
    variable = f"DIALPROOF_SECRET_{name.upper()}"
    if value := os.environ.get(variable, "").strip():
        return value
    # systemd's LoadCredential= puts a service's secrets in the folder that it names.
    folder = os.environ.get("CREDENTIALS_DIRECTORY")
    path = Path(folder or platformdirs.user_config_path("dialproof") / "secrets") / name
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as stream:
            return stream.read(_MAX_BYTES).strip()
    except OSError as exc:
        raise InputError(
            f"The flow needs the secret {name!r}. Set {variable}, "
            f"or put it in {path} ({exc.strerror})."
        ) from exc


class Suspensions:
    """One rejection suspends a secret until a person resets it, or the account would lock."""

    def __init__(self, data_dir: Path) -> None:
        self._folder = data_dir / "secrets"

    def all(self) -> dict[str, str]:
        return {p.stem: p.read_text() for p in sorted(self._folder.glob("*.suspended"))}

    def reason(self, name: str) -> str | None:
        return self.all().get(name.lower())

    def suspend(self, name: str) -> None:
        with replacing(self._marker(name)) as draft:
            draft.write_text(f"it was not accepted at {datetime.now(UTC):%Y-%m-%d %H:%M} UTC")

    def reset(self, name: str) -> None:
        if self.reason(name) is None:
            raise InputError(
                f"No secret named {name!r} is suspended. See `dialproof secrets list`."
            )
        self._marker(name).unlink()

    @contextlib.asynccontextmanager
    async def turn_with(self, name: str) -> AsyncIterator[None]:
        """One call at a time uses a secret, in any process, so it is rejected once at most."""
        self._folder.mkdir(parents=True, exist_ok=True)
        with self._marker(name).with_suffix(".lock").open("a") as lock:
            while True:
                with contextlib.suppress(BlockingIOError):
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    break
                await asyncio.sleep(_POLL_S)
            yield

    def _marker(self, name: str) -> Path:
        return self._folder / f"{name.lower()}.suspended"
