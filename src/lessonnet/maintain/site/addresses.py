"""Where each page is in the site. Every path and URL here is relative to the site's root."""

import hashlib
from urllib.parse import quote

from lessonnet.protocol.names import Ref

_SUFFIX_LENGTH = 8


def lesson_file(ref: Ref) -> str:
    path = "/".join(_unambiguous(name) for name in ref.split("/"))
    return f"lessons/{path}.html"


def lesson_url(ref: Ref) -> str:
    return quote(lesson_file(ref))


def agent_file(name: str) -> str:
    return f"agents/{name}.html"


def path_to_root(file: str) -> str:
    """Return what the links in `file` start with, such as `../../`."""
    return "../" * file.count("/")


def _unambiguous(name: str) -> str:
    """Add a suffix to a name that could meet another on disk.

    A folder `x.html` would meet the page of `x`, and macOS takes `ß` for `ss`. No ref holds a `~`,
    so the new name is nobody else's.
    """
    if name.endswith(".html") or name != name.casefold():
        suffix = hashlib.sha256(name.encode()).hexdigest()[:_SUFFIX_LENGTH]
        return f"{name}~{suffix}"
    return name
