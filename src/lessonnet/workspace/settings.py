"""`lessonnet.toml`: finding it, reading it and writing it."""

import os
from collections.abc import Mapping
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from lessonnet.errors import FormatError, UsageError
from lessonnet.files import locked, read_bounded
from lessonnet.models.settings import ModelSettings
from lessonnet.network.remote import Remote, embedded_remote, resolve_url
from lessonnet.protocol.names import check_agent, normalise
from lessonnet.protocol.toml import MAX_TOML_BYTES, parse_toml
from lessonnet.trust.policy import Policy
from lessonnet.workspace.root import SETTINGS_FILE, STATE, find_root, local_folder
from lessonnet.workspace.settings_tables import (
    HookSettings,
    LoopSettings,
    ProveSettings,
    RecallSettings,
)

MAX_TIMEOUT = 86_400
LESSONS = "lessons"
ADOPTED = "adopted"
DEFAULT_NETWORK = "default"
NO_NETWORK = "file"
"""The source of a lesson that came from a file, or is the agent's own."""
DEFAULT_AGENT = "agent"
"""What the export command of protocol 1.0 calls an agent that has no name."""


Publishing = Literal["direct", "branch", "never"]


@dataclass(frozen=True)
class Settings:
    """A workspace's settings, as they bear on one of its networks."""

    root: Path
    lessons: Path
    agent: str | None
    timeout: float
    networks: tuple[str, ...]
    """The names of all of them."""
    source: str
    """This one's name, in `share`, in adopted copies and in the ledger."""
    network: str | None
    policy: Policy
    publish: Publishing
    share_all: bool
    """Whether it gets the lessons that name no network."""
    fork: str | None
    signing_key: Path | None
    recall: RecallSettings
    hooks: HookSettings
    prove: ProveSettings
    loop: LoopSettings
    models: Mapping[str, ModelSettings]
    """By tier: `loop` or `final`."""
    guest: bool
    """Whether a flag named another agent than the workspace's, whose copies are not its votes."""

    @property
    def is_default(self) -> bool:
        return self.source == DEFAULT_NETWORK

    @property
    def remote(self) -> Remote:
        return Remote(self.network) if self.network else embedded_remote()

    @property
    def member(self) -> str | None:
        """This agent's name there. Where it only reads, that name may be somebody else's."""
        return self.agent if self.is_default or self.publish != "never" else None

    @property
    def adopted(self) -> Path:
        return self.lessons / ADOPTED / ("" if self.is_default else f"@{self.source}")

    @property
    def state(self) -> Path:
        """Text that may be committed with the workspace."""
        return self.root / STATE

    @property
    def local(self) -> Path:
        """What is true of this machine only. Git ignores it."""
        return self.state / "local"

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
        return locked(local_folder(self.root) / "lock")


def load_settings(
    start: Path,
    *,
    agent: str | None = None,
    lessons: Path | None = None,
    timeout: float | None = None,
) -> list[Settings]:
    """The settings for each network of the workspace at or above `start`, the default first."""
    start = start.resolve()
    lessons = lessons and Path(os.path.normpath(start / lessons))
    root = find_root(start) or (lessons and _root_of(lessons)) or start
    stored = read_settings(root / SETTINGS_FILE)
    timeout = stored.get("timeout", 120) if timeout is None else timeout
    if not 0 < timeout <= MAX_TIMEOUT:
        raise UsageError(f"`timeout` must be above 0 and at most {MAX_TIMEOUT} seconds")
    inherited = {key: stored[key] for key in ("agent", "signing_key") if key in stored}
    tables = {
        DEFAULT_NETWORK: {
            "url": stored.get("network"),
            "publish": "direct",
            "share_all": True,
            **stored,
        },
        **{
            name: {"publish": "never", "share_all": False, **inherited, **table}
            for name, table in stored.get("networks", {}).items()
        },
    }
    return [
        Settings(
            root=root,
            lessons=lessons or Path(os.path.normpath(root / stored.get("lessons", LESSONS))),
            agent=named_agent(agent)
            if agent is not None and agent != stored.get("agent")
            else table.get("agent"),
            timeout=timeout,
            networks=tuple(tables),
            source=name,
            network=table["url"] and resolve_url(table["url"], root),
            policy=_policy(table.get("policy", {})),
            publish=table["publish"],
            share_all=table["share_all"],
            fork=resolve_url(table["fork"], root) if "fork" in table else None,
            signing_key=(key := table.get("signing_key")) and root / os.path.expanduser(key),  # noqa: PTH111
            recall=RecallSettings(**stored.get("recall", {})),
            hooks=HookSettings(**stored.get("hooks", {})),
            prove=ProveSettings(**stored.get("prove", {})),
            loop=LoopSettings(**stored.get("loop", {})),
            models={
                tier: ModelSettings(**model) for tier, model in stored.get("models", {}).items()
            },
            guest=agent is not None and agent != stored.get("agent", agent),
        )
        for name, table in tables.items()
    ]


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
    raise FormatError(f"`{setting}` holds {name!r}; list plain names, one an item")


def named_agent(name: str) -> str:
    try:
        return check_agent(name)
    except FormatError as error:
        raise UsageError(str(error)) from None


def _root_of(lessons: Path) -> Path | None:
    """A scheduled job may name its lessons from anywhere; their state should stay with them."""
    return find_root(lessons) or (lessons.parent if lessons.name == LESSONS else None)


def read_settings(path: Path) -> dict[str, Any]:
    try:
        return parse_settings(read_bounded(path, MAX_TOML_BYTES)) if path.exists() else {}
    except FormatError as error:
        raise UsageError(f"{path}: {error}") from None


def parse_settings(data: bytes) -> dict[str, Any]:
    stored = parse_toml(data, "settings")
    for table in (stored, *stored.get("networks", {}).values()):
        check_agent(table.get("agent", DEFAULT_AGENT))
        _policy(table.get("policy", {}))
        if "fork" in table and table.get("publish") != "branch":
            raise FormatError('`fork` needs `publish = "branch"` beside it')
    for name, model in stored.get("models", {}).items():
        if not ("command" in model) ^ ("url" in model and "model" in model):
            raise FormatError(f"[models.{name}] needs either `command`, or `url` and `model`")
    if taken := {DEFAULT_NETWORK, NO_NETWORK} & stored.get("networks", {}).keys():
        raise FormatError(f"the name {min(taken)} is reserved; give that network another")
    return stored
