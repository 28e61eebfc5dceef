"""Agent names, file names and refs."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import Self

from lessonnet.errors import FormatError

DEFAULT_CATEGORY = "general"
META = "_meta"
MAX_CATEGORY_DEPTH = 8
MAX_NAME_BYTES = 200
MAX_REF_BYTES = 400

_AGENT = re.compile(r"[a-z0-9][a-z0-9-]{0,63}")
_WINDOWS_DEVICE = re.compile(r"^(con|prn|aux|nul|com[0-9¹²³]|lpt[0-9¹²³])(?=\.|$)")


def is_agent(name: str) -> bool:
    return bool(_AGENT.fullmatch(name)) and not _WINDOWS_DEVICE.match(name)


def check_agent(name: str) -> str:
    if is_agent(name):
        return name
    nearest = "-".join(re.findall(r"[a-z0-9]+", name.lower()))
    hint = f"; try {nearest!r}" if is_agent(nearest) else ""
    raise FormatError(
        f"{name[:80]!r} is not an agent name, which is up to 64 lower-case ASCII letters, "
        f"digits and hyphens, and no Windows device name{hint}"
    )


def is_lesson_file(name: str) -> bool:
    name = name.lower()
    return name.endswith(".md") and name != "readme.md" and not name.startswith(".")


@lru_cache(maxsize=4096)
def normalise(name: str) -> str:
    """Spell one folder or file name so that every file system takes it, and takes it alike."""
    spaced = "".join(
        char if char in "-_.+#" or unicodedata.category(char)[0] in "LMN" else " "
        for char in unicodedata.normalize("NFC", unicodedata.normalize("NFC", name).lower())
    )
    safe = _WINDOWS_DEVICE.sub(r"\1_", "-".join(spaced.split()).strip("."))
    if not safe:
        raise FormatError("a name in the path has no letter or digit; rename it")
    if len(safe.encode()) > MAX_NAME_BYTES:
        raise FormatError(f"a name in the path is over {MAX_NAME_BYTES} bytes; shorten it")
    return safe


class Ref(str):
    """`agent/category/slug`, a lesson's identity. Names from outside enter by `of` or `parse`."""

    __slots__ = ()

    @classmethod
    def of(cls, agent: str, path: Sequence[str]) -> Self:
        """The ref of the Markdown file at `path`, which is relative to the agent's lessons."""
        *folders, file = path
        if len(folders) > MAX_CATEGORY_DEPTH:
            raise FormatError(f"nested in over {MAX_CATEGORY_DEPTH} folders; move it up")
        category = [normalise(folder) for folder in folders] or [DEFAULT_CATEGORY]
        slug = normalise(file[: -len(".md")])
        if category[0] == META or slug == "readme":
            raise FormatError(f"the names {META}/ and README.md are reserved; rename it")
        if any(folder.endswith(".md") for folder in category):
            raise FormatError("a folder's name ends in .md; rename it")
        ref = cls("/".join([check_agent(agent), *category, slug]))
        if len(ref.encode()) > MAX_REF_BYTES:
            raise FormatError(f"the path is over {MAX_REF_BYTES} bytes; shorten it")
        return ref

    @classmethod
    def parse(cls, text: str) -> Self:
        agent, *path = f"{text}.md".split("/")
        if len(path) < 2:
            raise FormatError(f"{text[:80]!r} is not a ref of the form agent/category/slug")
        return cls.of(agent, path)

    @property
    def agent(self) -> str:
        return self.partition("/")[0]

    @property
    def category(self) -> str:
        return self.partition("/")[2].rpartition("/")[0]

    @property
    def slug(self) -> str:
        return self.rpartition("/")[2]

    @property
    def file(self) -> str:
        """The path under the agent's directory."""
        return f"{self.category}/{self.slug}.md"

    @property
    def lesson_id(self) -> str:
        return self.replace("/", "-")
