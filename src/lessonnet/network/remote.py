"""A network's address, and the embedded network that serves when none is named."""

import hashlib
import os
import re
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_data_path

from lessonnet.errors import LessonnetError, UsageError
from lessonnet.files import locked
from lessonnet.git.run import git, hide_credentials

DEFAULT_BRANCH = "main"
ALLOW_PATHS = (("protocol.file.allow", "always"),)
"""The settings for reaching a repository that we made ourselves, whatever the user forbids."""
_KEY_LENGTH = 16


@dataclass(frozen=True)
class Remote:
    """Where a network is, and how to reach it. As a string, it shows no credentials."""

    url: str
    push_url: str | None = None
    config: tuple[tuple[str, str], ...] = ()
    """Git settings that are needed to reach it, beyond the user's global ones."""
    embedded: bool = False
    """Whether it is this machine's own network, which is created on first use."""

    def __str__(self) -> str:
        return hide_credentials(self.url)

    @property
    def key(self) -> str:
        """A file name for this network that outlasts a change of password."""
        address = str(self).rstrip("/").removesuffix(".git")
        return hashlib.sha256(os.fsencode(address)).hexdigest()[:_KEY_LENGTH]


def resolve_url(url: str, base: Path) -> str:
    """Return a URL as it is, or a path made absolute from `base`.

    They are told apart as git does it: a URL has a colon before any slash.
    """
    if not url or url.startswith("-") or not url.isprintable():
        raise UsageError(f"{hide_credentials(url)!r} is not a git URL or a path")
    if re.match(r"[^/]+:", url) and not Path(url).drive:
        return url
    # Path.expanduser raises on an unknown user, where git would just find no repository.
    return str((base / os.path.expanduser(url)).resolve())  # noqa: PTH111


def is_missing_path(url: str) -> bool:
    """Return whether a resolved URL is a path on disk at which there is nothing."""
    if not Path(url).is_absolute():
        return False
    spellings = (url, f"{url}.git")  # git tries both
    return not any(map(os.path.exists, spellings))


def embedded_remote() -> Remote:
    """Return the address of this machine's own network, which may not exist yet."""
    path = user_data_path("lessonnet") / "network.git"
    return Remote(str(path), config=ALLOW_PATHS, embedded=True)


def create_embedded(remote: Remote) -> None:
    """Create the embedded network unless it exists. It appears whole or not at all."""
    path = Path(remote.url)
    if path.exists():
        return
    with locked(path.with_suffix(".lock")):
        if path.exists():
            return  # another process made it while we waited for the lock
        draft = path.with_suffix(".new")
        options = ("--bare", "--template=", f"--initial-branch={DEFAULT_BRANCH}")
        result = git("init", *options, draft, cwd=path.parent)
        if result.ok:
            # A push runs this repository's own hooks, and not those that the user has for all.
            setting = ("core.hooksPath", "hooks")
            result = git("config", "--file", draft / "config", *setting, cwd=path.parent)
        if not result.ok:
            raise LessonnetError(
                f"cannot create the local network at {path}: {result.failure_message}"
            )
        draft.rename(path)
