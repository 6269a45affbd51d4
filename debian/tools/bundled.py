"""bundled.py WHEELS DOC: writes the SBOM and the licences of all that the package bundles."""

import hashlib
import json
import re
import sys
import zipfile
from dataclasses import dataclass
from email import message_from_bytes
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

_NOTICE = re.compile(r"(^|/)(licen[cs]e|copying|notice|authors)[^/]*$", re.I)
_VENDORED = re.compile(r"^(\S+) (\d\S*) \((.+?)\):", re.M)


@dataclass(frozen=True)
class Library:
    name: str
    version: str
    licence: str
    purl: str
    notices: dict[str, bytes]
    # The SHA-256 of each file that it was made from, or consists of.
    hashes: dict[str, str]
    native_libraries: tuple[str, ...] = ()


def digests(paths: list[Path]) -> dict[str, str]:
    return {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in paths}


def from_wheel(path: Path) -> Library:
    with zipfile.ZipFile(path) as wheel:
        names = [name for name in wheel.namelist() if not name.endswith(("/", ".py"))]
        [record] = (name for name in names if re.fullmatch(r"[^/]+\.dist-info/METADATA", name))
        about = message_from_bytes(wheel.read(record))
        notices = {name: wheel.read(name) for name in names if _NOTICE.search(name)}
    claims = [
        about["License-Expression"],
        about["License"],
        *(c.rpartition(" :: ")[2] for c in about.get_all("Classifier", []) if "License ::" in c),
    ]
    # The License field may hold a whole text, or nothing of use.
    licence = next((c for c in claims if c and c != "UNKNOWN" and "\n" not in c), "")
    name = re.sub(r"[-_.]+", "-", about["Name"]).lower()
    purl = f"pkg:pypi/{name}@{about['Version']}"
    native = tuple(n for n in names if re.search(r"/lib[^/]*\.so[.\d]*$", n))
    return Library(name, about["Version"], licence, purl, notices, digests([path]), native)


def from_vendor(folder: Path) -> list[Library]:
    """The site's scripts, which its README lists."""
    listed = {row[0].lower(): row for row in _VENDORED.findall((folder / "README.txt").read_text())}
    libraries = []
    for own in sorted(path for path in folder.iterdir() if path.name != "README.txt"):
        if own.name.lower() not in listed:
            raise SystemExit(f"List {own.name} in vendor/README.txt, as NAME VERSION (LICENCE):")
        name, release, licence = listed[own.name.lower()]
        paths = sorted(filter(Path.is_file, own.rglob("*")))
        notices = {p.name: p.read_bytes() for p in paths if _NOTICE.search(p.name)}
        code = digests([path for path in paths if path.name not in notices])
        purl = f"pkg:npm/{name.lower()}@{release}"
        libraries.append(Library(name, release, licence, purl, notices, code))
    return libraries


def component(library: Library) -> dict[str, object]:
    parts = [
        {"type": "file", "name": name, "hashes": [{"alg": "SHA-256", "content": digest}]}
        for name, digest in library.hashes.items()
    ]
    return {
        "type": "library",
        "name": library.name,
        "version": library.version,
        "purl": library.purl,
        "licenses": [{"license": {"name": library.licence}}] if library.licence else [],
        "components": parts + [{"type": "library", "name": n} for n in library.native_libraries],
    }


def write(libraries: list[Library], doc: Path) -> None:
    by_hand = (doc / "copyright").read_text()
    for library in libraries:
        if not library.notices and f"\n  {library.name}: " not in by_hand:
            raise SystemExit(f"{library.name} has no licence file. Add it to debian/copyright.")
    rows = (f"  {x.name} {x.version}: {x.licence or 'see its notice'}\n" for x in libraries)
    (doc / "copyright").write_text(by_hand + "".join(rows))
    (doc / "bundled-licences.txt").write_bytes(
        b"".join(
            f"==== {library.name} {library.version}: {name}\n\n".encode() + text + b"\n\n"
            for library in libraries
            for name, text in library.notices.items()
        )
    )
    own = {"type": "application", "name": "dialproof", "version": version("dialproof")}
    sbom = {
        "bomFormat": "CycloneDX",
        "specVersion": "1.5",
        "version": 1,
        "metadata": {"component": own},
        "components": [component(library) for library in libraries],
    }
    (doc / "sbom.cdx.json").write_text(json.dumps(sbom, indent=1) + "\n")


if __name__ == "__main__":
    wheels, doc = map(Path, sys.argv[1:])
    vendor = Path(str(files("dialproof.web"))) / "site/static/vendor"
    write([*map(from_wheel, sorted(wheels.glob("*.whl"))), *from_vendor(vendor)], doc)
