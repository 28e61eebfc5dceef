"""Where each page is in the site."""

import hashlib
from urllib.parse import quote

from lessonnet.protocol.names import Ref


def lesson_file(ref: Ref) -> str:
    *folders, slug = ref.split("/")
    return "/".join(["lessons", *map(_distinct, folders), f"{_distinct(slug)}.html"])


def agent_file(name: str) -> str:
    return f"agents/{name}.html"


def lesson_url(ref: Ref) -> str:
    """Relative to the site's root."""
    return quote(lesson_file(ref))


def root_from(file: str) -> str:
    return "../" * file.count("/")


def _distinct(name: str) -> str:
    """A folder `x.html` would meet the page of `x`, and macOS takes `ß` for `ss`.

    No ref holds a `~`, so the new name is nobody else's.
    """
    if name.endswith(".html") or name != name.casefold():
        return f"{name}~{hashlib.sha256(name.encode()).hexdigest()[:8]}"
    return name
