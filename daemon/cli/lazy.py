"""A group of commands that each load only when run, so that none waits for another's engine."""

import importlib
from collections.abc import Sequence
from typing import Any

import click


class LazyGroup(click.Group):
    """Each name's module, `prefix` + name in this package, exposes `command`."""

    def __init__(self, *args: Any, names: Sequence[str], prefix: str = "", **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._names, self._prefix = names, prefix

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self._names)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self._names:
            return None
        module = f"{__package__}.{self._prefix}{cmd_name.replace('-', '_')}"
        command: click.Command = importlib.import_module(module).command
        return command
