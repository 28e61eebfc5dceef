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


@dataclass(frozen=True)
class Remote:
    url: str
    push_url: str | None = None
    config: tuple[tuple[str, str], ...] = ()
    """Git settings that are needed to reach it, beyond the user's global ones."""
    embedded: bool = False

    def __str__(self) -> str:
        return hide_credentials(self.url)

    @property
    def key(self) -> str:
        """A file name for this network that outlasts a change of password."""
        address = str(self).rstrip("/").removesuffix(".git")
        return hashlib.sha256(os.fsencode(address)).hexdigest()[:16]


def resolve_url(url: str, base: Path) -> str:
    """Make a path absolute, telling a path from a URL as git does: by a colon before any slash."""
    if not url or url.startswith("-") or not url.isprintable():
        raise UsageError(f"{hide_credentials(url)!r} is not a git URL or a path")
    if re.match(r"[^/]+:", url) and not Path(url).drive:
        return url
    # Path.expanduser raises on an unknown user, where git would just find no repository.
    return str((base / os.path.expanduser(url)).resolve())  # noqa: PTH111


def is_missing_path(url: str) -> bool:
    """Of a resolved URL. Git tries a path with `.git` after it too."""
    return Path(url).is_absolute() and not any(map(os.path.exists, (url, f"{url}.git")))


def embedded_remote() -> Remote:
    return Remote(str(user_data_path("lessonnet") / "network.git"), embedded=True)


def create_embedded(remote: Remote) -> None:
    path = Path(remote.url)
    if path.exists():
        return
    with locked(path.with_suffix(".lock")):
        if path.exists():
            return
        draft = path.with_suffix(".new")
        made = git("init", "--bare", f"--initial-branch={DEFAULT_BRANCH}", draft, cwd=path.parent)
        if not made.ok:
            raise LessonnetError(
                f"cannot create the local network at {path}: {made.failure_message}"
            )
        draft.rename(path)
