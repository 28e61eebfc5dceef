"""Observing a working environment. No variable's value and no URL is ever recorded."""

import hashlib
import os
import platform
import re
import shutil
import sys
from collections.abc import Iterable
from contextlib import suppress
from importlib import metadata
from pathlib import Path

from lessonnet.processes import run_shell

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
"""The programs whose versions are recorded. A lock is a stranger's file, so no other is run."""

LOCAL_VERSION = "local"
"""Stands for the version of a package that no index has."""

_TOOL_TIMEOUT_SECONDS = 10
_PODMAN_FILE = Path("/run/.containerenv")


def system_facts() -> dict[str, str]:
    """Return the system and the machine, with the distribution and the image if they are known."""
    facts = {"system": platform.system(), "machine": platform.machine()}
    with suppress(OSError):
        release = platform.freedesktop_os_release()
        facts["distribution"] = f"{release['ID']} {release.get('VERSION_ID', '')}".strip()
        if "IMAGE_ID" in release:
            facts["image"] = f"{release['IMAGE_ID']} {release.get('IMAGE_VERSION', '')}".strip()
    with suppress(OSError):
        if image_id := re.search(r'imageid="(\w+)"', _PODMAN_FILE.read_text("utf-8")):
            facts["image"] = image_id[1]
    return facts


def tool_versions(names: Iterable[str]) -> dict[str, str]:
    """Return the version of each named program that is one of `TOOLS`, and is installed."""
    versions = {}
    for name in names:
        if name not in TOOLS or not shutil.which(name):
            continue
        command = "go version" if name == "go" else f"{name} --version"
        # Away from the repository, whose own settings could name another program to run.
        result = run_shell(command, Path(os.sep), _TOOL_TIMEOUT_SECONDS)
        if version := re.search(r"\d+(?:\.\d+)+", result.output + result.error):
            versions[name] = version[0]
    return versions


def checksums(names: Iterable[str], root: Path) -> dict[str, str]:
    """Return the SHA-256 of each named program or file that exists."""
    digests = {}
    for name in names:
        path = _locate(name, root)
        if path and path.is_file():
            with path.open("rb") as file:
                digests[name] = hashlib.file_digest(file, "sha256").hexdigest()
    return digests


def _locate(name: str, root: Path) -> Path | None:
    """Find a name as a shell in `root` would: by its path if it has a slash, or else on PATH."""
    if "/" in name:
        return root / name
    program = shutil.which(name)
    return Path(program) if program else None


def default_venv(root: Path) -> Path:
    """Return the workspace's `.venv`, or else the active Python environment, or else our own."""
    if (root / ".venv").is_dir():
        return root / ".venv"
    return Path(os.environ.get("VIRTUAL_ENV") or sys.prefix)


def python_version(venv: Path) -> str:
    """Return the version of Python that made an environment, or ours if it does not say."""
    with suppress(OSError):
        config = (venv / "pyvenv.cfg").read_text("utf-8")
        if version := re.search(r"(?m)^version\w* *= *(\d+\.\d+(?:\.\d+)?)", config):
            return version[1]
    return platform.python_version()


def installed_packages(venv: Path) -> dict[str, str]:
    """Return the version of each package in a Python environment, by its normalised name.

    They are read from the files, so that nothing in the environment is run.
    """
    folders = [*venv.glob("lib/python*/site-packages"), venv / "Lib" / "site-packages"]
    packages = []
    for package in metadata.distributions(path=[str(folder) for folder in folders]):
        if not package.metadata or "Name" not in package.metadata:
            continue
        name = re.sub(r"[-_.]+", "-", package.name).lower()
        version = LOCAL_VERSION if package.read_text("direct_url.json") else package.version
        packages.append((name, version))
    return dict(sorted(packages))
