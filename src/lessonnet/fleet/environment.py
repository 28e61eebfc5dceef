"""Observing a working environment. No variable's value and no URL is ever recorded."""

import hashlib
import json
import os
import platform
import re
import shutil
import sys
import tomllib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib import metadata
from pathlib import Path

from lessonnet.errors import FormatError
from lessonnet.files import read_bounded
from lessonnet.learn.streams import MAX_DOCUMENT_BYTES, objects, part
from lessonnet.processes import run_shell
from lessonnet.protocol.document import decode

TOOLS = (
    "git",
    "make",
    "gcc",
    "node",
    "npm",
    "pnpm",
    "yarn",
    "uv",
    "cargo",
    "rustc",
    "go",
    "java",
    "docker",
)
"""A lock is a stranger's file, so only these are ever run."""
LOCK_FILES = (
    *("uv.lock", "poetry.lock", "pdm.lock", "Pipfile.lock", "requirements*.txt", "Cargo.lock"),
    *("package-lock.json", "yarn.lock", "pnpm-lock.yaml", "go.mod", "Gemfile.lock"),
)
LOCAL = "local"
"""Stands for the version of a package that no index has."""

_PINS = {
    "requirements": r"(?m)^([\w.-]+)(?:\[.*\])?==([\w.+!-]+)",
    "go.mod": r"(?m)^(?:require |\t)(\S+) (v\S+)",
    "yarn.lock": r'(?m)^"?(@?[^@\s"]+)@.*:\n  version:? "?([\w.+-]+)',
    "pnpm-lock": r"(?m)^  '?/?(@?[^@\s']+)@(\d[\w.+-]*)",
    "Gemfile": r"(?m)^    ([\w.-]+) \((\d[\w.-]*)\)",
}


def system() -> dict[str, str]:
    facts = {"system": platform.system(), "machine": platform.machine()}
    with suppress(OSError):
        release = platform.freedesktop_os_release()
        facts["distribution"] = f"{release['ID']} {release.get('VERSION_ID', '')}".strip()
        if "IMAGE_ID" in release:
            facts["image"] = f"{release['IMAGE_ID']} {release.get('IMAGE_VERSION', '')}".strip()
    with suppress(OSError):
        if found := re.search(r'imageid="(\w+)"', Path("/run/.containerenv").read_text("utf-8")):
            facts["image"] = found[1]
    return facts


def tool_versions(names: Iterable[str]) -> dict[str, str]:
    versions = {}
    for name in (it for it in names if it in TOOLS and shutil.which(it)):
        # Away from the repository, whose own settings could name another program to run.
        done = run_shell(f"{name} {'version' if name == 'go' else '--version'}", Path(os.sep), 10)
        if found := re.search(r"\d+(?:\.\d+)+", done.output + done.error):
            versions[name] = found[0]
    return versions


def checksums(names: Iterable[str], root: Path) -> dict[str, str]:
    sums = {}
    for name in names:
        if (path := Path(root / name if "/" in name else shutil.which(name) or root)).is_file():
            with path.open("rb") as file:
                sums[name] = hashlib.file_digest(file, "sha256").hexdigest()
    return sums


def python_environment(root: Path, named: Path | None) -> Path:
    own = root / ".venv"
    return named or (own if own.is_dir() else Path(os.environ.get("VIRTUAL_ENV") or sys.prefix))


def python_version(environment: Path) -> dict[str, str]:
    with suppress(OSError):
        if found := re.search(
            r"(?m)^version\w* *= *(\d+\.\d+(?:\.\d+)?)",
            (environment / "pyvenv.cfg").read_text("utf-8"),
        ):
            return {"python": found[1]}
    return {"python": platform.python_version()}


def installed(environment: Path) -> dict[str, str]:
    """Read from the files, so that nothing in the environment is run."""
    folders = [
        *environment.glob("lib/python*/site-packages"),
        environment / "Lib" / "site-packages",
    ]
    return dict(
        sorted(
            (
                re.sub(r"[-_.]+", "-", it.name).lower(),
                LOCAL if it.read_text("direct_url.json") else it.version,
            )
            for it in metadata.distributions(path=list(map(str, folders)))
            if it.metadata and "Name" in it.metadata
        )
    )


def locked_versions(root: Path) -> tuple[dict[str, str], dict[str, str]]:
    """Each lock file's checksum, and the versions that they pin, by `file: package`."""
    sums, versions = {}, dict[str, set[str]]()
    for file in sorted(it for pattern in LOCK_FILES for it in root.glob(pattern)):
        try:
            text = decode(read_bounded(file, MAX_DOCUMENT_BYTES))
            for name, version in _pins(file.name, text):
                if isinstance(version, str) and re.fullmatch(r"[\w.+!-]+", version):
                    versions.setdefault(f"{file.name}: {name}", set()).add(version)
        except (FormatError, ValueError, RecursionError, AttributeError) as error:
            raise FormatError(f"{file} cannot be read ({error}); mend it") from None
        sums[file.name] = hashlib.sha256(text.encode()).hexdigest()
    return sums, {name: " ".join(sorted(found)) for name, found in versions.items()}


def _pins(name: str, text: str) -> Iterator[tuple[str, object]]:
    if form := next((it for start, it in _PINS.items() if name.startswith(start)), None):
        yield from re.findall(form, text)
    elif name == "package-lock.json":
        stored = json.loads(text)
        for path, package in (stored.get("packages") or stored.get("dependencies") or {}).items():
            if path:
                yield path.rpartition("node_modules/")[2], part(package, "version")
    elif name == "Pipfile.lock":
        for package, pin in json.loads(text).get("default", {}).items():
            yield package, str(part(pin, "version")).removeprefix("==")
    else:
        yield from (
            (str(it.get("name")), it.get("version"))
            for it in objects(tomllib.loads(text).get("package"))
        )
