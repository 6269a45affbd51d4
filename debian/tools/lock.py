"""Prints the part of requirements.lock that the package ships: all but the dev extra."""

import re
import tomllib
from collections.abc import Iterable
from pathlib import Path

ROOT = Path(__file__).parents[2]


def name_of(requirement: str) -> str:
    return re.sub(r"[-_.]+", "-", re.split(r"[^\w.-]", requirement)[0]).lower()


def wanted(pyproject: str) -> set[str]:
    project = tomllib.loads(pyproject)["project"]
    extras = (names for extra, names in project["optional-dependencies"].items() if extra != "dev")
    return {name_of(text) for names in (project["dependencies"], *extras) for text in names}


def entries(lock: str) -> dict[str, str]:
    """Each pin, with its hashes and the comment that says what needs it."""
    return {name_of(entry): entry for entry in re.findall(r"^\w.*\n(?: .*\n)*", lock, re.M)}


def shipped(lock: str, roots: Iterable[str]) -> dict[str, str]:
    pins, names = entries(lock), set(roots)
    if missing := names - pins.keys():
        raise SystemExit(f"requirements.lock lacks {', '.join(sorted(missing))}. Run `make lock`.")
    needed_by = {
        name: set(re.findall(r"# (?:via)? +([\w.-]+)$", pins[name], re.M)) for name in pins
    }
    while more := {name for name in pins.keys() - names if needed_by[name] & names}:
        names |= more
    return {name: re.sub(r" +#.*\n", "", pins[name]) for name in sorted(names)}


if __name__ == "__main__":
    roots = wanted((ROOT / "pyproject.toml").read_text())
    print(*shipped((ROOT / "requirements.lock").read_text(), roots).values(), sep="", end="")
