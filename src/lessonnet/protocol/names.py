"""Agent names, file names and refs."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import Self

from lessonnet.errors import FormatError

DEFAULT_CATEGORY = "general"
"""The category of a lesson that is in no folder."""
META = "_meta"
"""The folder in an agent's directory for all that is not a lesson."""
MAX_CATEGORY_DEPTH = 8
MAX_NAME_BYTES = 200
MAX_REF_BYTES = 400

_AGENT = re.compile(r"[a-z0-9][a-z0-9-]{0,63}")
_WINDOWS_DEVICE = re.compile(r"^(con|prn|aux|nul|com[0-9¹²³]|lpt[0-9¹²³])(?=\.|$)")
"""The names that Windows will not give to a file."""
_ALLOWED_PUNCTUATION = "-_.+#"
_ALLOWED_UNICODE_CLASSES = "LMN"  # letters, marks and numbers


def is_agent(name: str) -> bool:
    return bool(_AGENT.fullmatch(name)) and not _WINDOWS_DEVICE.match(name)


def check_agent(name: str) -> str:
    """Return a name if it is a valid agent name, or raise an error that suggests one."""
    if is_agent(name):
        return name
    nearest = "-".join(re.findall(r"[a-z0-9]+", name.lower()))
    hint = f"; try {nearest!r}" if is_agent(nearest) else ""
    raise FormatError(
        f"{name[:80]!r} is not an agent name, which is up to 64 lower-case ASCII letters, "
        f"digits and hyphens, and no Windows device name{hint}"
    )


def is_lesson_file(name: str) -> bool:
    """Return whether a file's name is a lesson's: Markdown, not hidden and not a README."""
    name = name.lower()
    return name.endswith(".md") and name != "readme.md" and not name.startswith(".")


@lru_cache(maxsize=4096)
def normalise(name: str) -> str:
    """Spell one folder or file name so that every file system takes it, and takes it alike."""
    # Lowering the case can undo the composed form, so the name is composed again.
    lowered = unicodedata.normalize("NFC", unicodedata.normalize("NFC", name).lower())
    spaced = "".join(char if _is_allowed_in_name(char) else " " for char in lowered)
    hyphenated = "-".join(spaced.split()).strip(".")
    safe = _WINDOWS_DEVICE.sub(r"\1_", hyphenated)
    if not safe:
        raise FormatError("a name in the path has no letter or digit; rename it")
    if len(safe.encode()) > MAX_NAME_BYTES:
        raise FormatError(f"a name in the path is over {MAX_NAME_BYTES} bytes; shorten it")
    return safe


def _is_allowed_in_name(char: str) -> bool:
    return char in _ALLOWED_PUNCTUATION or unicodedata.category(char)[0] in _ALLOWED_UNICODE_CLASSES


class Ref(str):
    """A lesson's identity, of the form `agent/category/slug`.

    The constructor checks nothing, so names from outside must enter by `of` or `parse`.
    """

    __slots__ = ()

    @classmethod
    def of(cls, agent: str, path: Sequence[str]) -> Self:
        """Return the ref of the Markdown file at `path`, under an agent's lessons."""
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
        """Return the ref that a text spells, normalised as a file's path would be."""
        agent, *path = f"{text}.md".split("/")
        if len(path) < 2:
            raise FormatError(f"{text[:80]!r} is not a ref of the form agent/category/slug")
        return cls.of(agent, path)

    @property
    def agent(self) -> str:
        return self.partition("/")[0]

    @property
    def category(self) -> str:
        """The folders between the agent and the slug. There may be several."""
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
        """The id in the lesson's `network` block. Two refs can have the same one."""
        return self.replace("/", "-")
