"""`lessonnet.toml`: finding it, reading it and writing it."""

import os
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lessonnet.errors import FormatError, UsageError
from lessonnet.files import locked, read_bounded, write_atomically
from lessonnet.network.remote import resolve_url
from lessonnet.protocol.document import decode
from lessonnet.protocol.names import check_agent, normalise
from lessonnet.protocol.toml import parse_toml
from lessonnet.trust.policy import Policy
from lessonnet.workspace.ledger import Ledger

SETTINGS_FILE = "lessonnet.toml"
SETTINGS_VERSION = 1
MAX_SETTINGS_BYTES = 1024 * 1024
MAX_TIMEOUT = 86_400
LESSONS = "lessons"
ADOPTED = "adopted"
DEFAULT_NETWORK = "default"
NO_NETWORK = "file"
"""The source of a lesson that came from a file, or is the agent's own."""
DEFAULT_AGENT = "agent"
"""What the export command of protocol 1.0 calls an agent that has no name."""


@dataclass(frozen=True)
class Settings:
    root: Path
    lessons: Path
    agent: str | None
    network: str | None
    timeout: float
    policy: Policy
    guest: bool = False
    """Whether a flag named another agent than the workspace's, whose copies are not its votes."""
    source: str = DEFAULT_NETWORK
    """The network's name in adopted copies and in the ledger."""

    @property
    def adopted(self) -> Path:
        return self.lessons / ADOPTED

    @property
    def state(self) -> Path:
        """Text that may be committed with the workspace."""
        return self.root / ".lessonnet"

    @property
    def local(self) -> Path:
        """What is true of this machine only. Git ignores it."""
        return self.state / "local"

    @property
    def ledger(self) -> Ledger:
        return Ledger(self.state)

    def relative(self, path: Path) -> str:
        return Path(os.path.relpath(path, self.root)).as_posix()

    def require_agent(self) -> str:
        if self.agent is None:
            raise UsageError(
                "no agent is named; run `lessonnet init --agent NAME` here, or pass --agent NAME"
            )
        return self.agent

    def lock(self) -> AbstractContextManager[None]:
        """Every command that writes in the workspace holds this."""
        if not (self.local / ".gitignore").exists():
            write_atomically(self.local / ".gitignore", "*\n")
        return locked(self.local / "lock")


def load_settings(
    start: Path,
    *,
    agent: str | None = None,
    network: str | None = None,
    lessons: Path | None = None,
    timeout: float | None = None,
) -> Settings:
    """The settings of the workspace at or above `start`, with the arguments overriding them."""
    start = start.resolve()
    lessons = lessons and Path(os.path.normpath(start / lessons))
    root = find_root(start) or (lessons and _root_of(lessons)) or start
    stored = _read(root / SETTINGS_FILE)
    if network is not None:
        network = resolve_url(network, start)
    elif "network" in stored:
        network = resolve_url(stored["network"], root)
    timeout = stored.get("timeout", 120) if timeout is None else timeout
    if not 0 < timeout <= MAX_TIMEOUT:
        raise UsageError(f"`timeout` must be above 0 and at most {MAX_TIMEOUT} seconds")
    return Settings(
        root=root,
        lessons=lessons or Path(os.path.normpath(root / stored.get("lessons", LESSONS))),
        agent=stored.get("agent") if agent is None else _agent(agent),
        network=network,
        timeout=timeout,
        policy=_policy(stored.get("policy", {})),
        guest=agent is not None and agent != stored.get("agent", agent),
    )


def write_settings(root: Path, agent: str, network: str | None, force: bool) -> None:
    """Create the settings, or add to them, keeping the user's comments."""
    import tomlkit

    path = root / SETTINGS_FILE
    wanted = {"agent": _agent(agent)}
    if network is not None:
        resolve_url(network, root)
        wanted["network"] = network
    stored = _read(path)
    document = tomlkit.parse(_text(path) if path.exists() else f"version = {SETTINGS_VERSION}\n")
    for key, value in wanted.items():
        if stored.get(key, value) != value and not force:
            raise UsageError(f"{path} already sets another {key}; pass --force to change it")
        document[key] = value
    write_atomically(path, document.as_string())


def _policy(stored: dict[str, Any]) -> Policy:
    lists: dict[str, Any] = {
        key: [_listed(name, key) for name in names]
        for key, names in stored.items()
        if isinstance(names, list)
    }
    return Policy(**stored | lists)


def _listed(name: str, setting: str) -> str:
    """A name that nothing could have would make a block list fail in silence."""
    name = name.strip().strip("/").lower()
    with suppress(FormatError):
        if not setting.endswith("categories"):
            return check_agent(name)
        if all(normalise(folder) == folder for folder in name.split("/")):
            return name
    raise UsageError(f"{SETTINGS_FILE}: `{setting}` holds {name!r}; list plain names, one an item")


def _agent(name: str) -> str:
    try:
        return check_agent(name)
    except FormatError as error:
        raise UsageError(str(error)) from None


def find_root(start: Path) -> Path | None:
    return next((d for d in (start, *start.parents) if (d / SETTINGS_FILE).exists()), None)


def _root_of(lessons: Path) -> Path | None:
    """A scheduled job may name its lessons from anywhere; their state should stay with them."""
    return find_root(lessons) or (lessons.parent if lessons.name == LESSONS else None)


def _text(path: Path) -> str:
    data = read_bounded(path, MAX_SETTINGS_BYTES)
    if len(data) > MAX_SETTINGS_BYTES:
        raise FormatError("over the limit of 1 MiB for settings")
    return decode(data)


def _read(path: Path) -> dict[str, Any]:
    if not path.exists():
        return {}
    try:
        stored = parse_toml(_text(path), "settings")
        if "agent" in stored:
            check_agent(stored["agent"])
    except FormatError as error:
        raise UsageError(f"{path}: {error}") from None
    return stored
