"""Finding an agent's name for a person who gave none."""

import getpass
import re
import unicodedata
from pathlib import Path

from lessonnet.errors import UsageError
from lessonnet.git.run import git
from lessonnet.protocol.names import is_agent

_NAME_ALONE = "me"


def default_name(*, has_network: bool) -> str:
    """Return a name made from git's `user.name`, or else from `user.email`.

    A login such as `root` is the same on many machines, so it serves only without a network.
    """
    mailbox = _git_setting("user.email").partition("@")[0]
    for text in (_git_setting("user.name"), mailbox):
        if name := as_agent_name(text):
            return name
    if has_network:
        raise UsageError(
            "git's user.name and user.email give no name to publish under; "
            "pass --agent NAME, or --publish never to only read"
        )
    return _login() or _NAME_ALONE


def as_agent_name(text: str) -> str | None:
    """Spell "José O'Neil" as `jose-oneil`. Return None if a letter has no such spelling."""
    decomposed = unicodedata.normalize("NFKD", text.casefold())
    plain = "".join(char for char in decomposed if not unicodedata.combining(char))
    name = "-".join(re.findall(r"[^\W_]+", re.sub("['\u2019]", "", plain)))
    return name if is_agent(name) else None


def _git_setting(key: str) -> str:
    return git("config", "--get", key, cwd=Path.cwd()).text


def _login() -> str | None:
    try:
        return as_agent_name(getpass.getuser())
    except (KeyError, OSError):  # a container's user may have no name
        return None
