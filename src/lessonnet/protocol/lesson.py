"""A lesson: what its frontmatter and body say, and its revision."""

import hashlib
import json
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from lessonnet.errors import FormatError
from lessonnet.protocol.document import MAX_FILE_BYTES, TOO_LARGE, Document, decode, parse_document
from lessonnet.protocol.fields import Fields
from lessonnet.protocol.labels import label

ACTIVE = "active"
OUTSIDE_REVISION = frozenset({"network", "status", "confidence", "share"})

_YES, _NO = ("true", "yes", "on", "1"), ("false", "no", "off", "0")
_CODE_FENCE = re.compile(r" {0,3}(`{3,}|~{3,})")
_HEADING = re.compile(r" {0,3}(#{1,2})[ \t]+(\S.*)")


@dataclass(frozen=True)
class Lesson:
    document: Document
    status: str
    shared: bool
    networks: tuple[str, ...]
    """The only networks that it is for, if `share` names any."""
    claim: float | None
    """The confidence that the author wrote, at the top level or under `network`."""
    keywords: tuple[str, ...]
    patterns: tuple[str, ...]
    tools: tuple[str, ...]
    match: Fields
    """The `match` block, in which each kind of trigger has a key."""
    block: Fields
    """The `network` block, which is empty in most lessons that have not been published."""

    @property
    def text(self) -> str:
        return self.document.text

    @property
    def active(self) -> bool:
        return self.status == ACTIVE

    @cached_property
    def revision(self) -> str:
        data = self.document.header.data
        kept = {key: value for key, value in data.items() if key not in OUTSIDE_REVISION}
        header = json.dumps(kept, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
        body = self.document.body.strip(" \t\n")
        return hashlib.sha256(f"{header}\n{body}".encode()).hexdigest()

    @property
    def roles(self) -> tuple[str, ...]:
        return _scope(self.document, "role")

    @property
    def task_types(self) -> tuple[str, ...]:
        return _scope(self.document, "task_type")

    @property
    def learned(self) -> bool:
        return "learned" in self.document.header.data

    @property
    def allows_trial(self) -> bool:
        return self._prose("trial").lower() not in _NO

    @property
    def title(self) -> str:
        return self._outline[0] or self._prose("name") or self._prose("title")

    @property
    def description(self) -> str:
        return self._prose("description")

    @property
    def rule(self) -> str:
        """What the lesson tells an agent to do, on one line."""
        return self.section("rule") or self.description or self.section("")

    def section(self, heading: str) -> str:
        """The prose under a lower-case `##` heading, on one line. `""` names the opening."""
        return " ".join(" ".join(self._outline[1].get(heading, ())).split())

    def _prose(self, key: str) -> str:
        value = self.document.header.data.get(key)
        return " ".join(value.split()) if isinstance(value, str) else ""

    @cached_property
    def _outline(self) -> tuple[str, dict[str, list[str]]]:
        title, fence = "", ""
        lines: list[str] = []
        sections = {"": lines}
        for line in self.document.body.split("\n"):
            if line[:1] not in "#`~ ":  # most lines, which need no regex
                lines += () if fence else (line,)
            elif mark := _CODE_FENCE.match(line):
                fence = ("" if mark[1].startswith(fence) else fence) if fence else mark[1]
            elif fence:
                continue
            elif not (heading := _HEADING.match(line)):
                lines.append(line)
            elif heading[1] == "#" and not title:
                title = " ".join(heading[2].split())
            else:
                lines = sections.setdefault(heading[2].strip(" \t:#").lower(), [])
        return title, sections


def lesson_text(data: bytes) -> str:
    if len(data) > MAX_FILE_BYTES:
        raise FormatError(TOO_LARGE)
    return decode(data)


def parse_lesson(text: str) -> Lesson:
    document = parse_document(text)
    fields = Fields(document.header, document.header.data)
    match, block = fields.mapping("match"), fields.mapping("network")
    claim = fields.fraction("confidence")
    shared, networks = _share(fields)
    lesson = Lesson(
        document=document,
        status=(fields.text("status") or ACTIVE).lower(),
        shared=shared,
        networks=networks,
        claim=block.fraction("confidence") if claim is None else claim,
        keywords=match.texts("keywords"),
        patterns=match.texts("patterns"),
        tools=match.texts("tools"),
        match=match,
        block=block,
    )
    if not document.body.strip() and not document.header.data:
        raise FormatError("the file is empty; write the lesson or delete it")
    return lesson


def _scope(document: Document, key: str) -> tuple[str, ...]:
    """Other tools have their own uses for these keys, so what is not text is passed over."""
    fields = Fields(document.header, document.header.data)
    names: list[str] = []
    for parent in (fields, fields.mapping("match")):
        for spelling in (key, f"{key}s", key.replace("_", "-")):
            with suppress(FormatError):
                names += (name for text in parent.texts(spelling) for name in text.split(","))
    return tuple(dict.fromkeys(filter(None, map(label, names))))


def _share(fields: Fields) -> tuple[bool, tuple[str, ...]]:
    for parent in ("match", "network"):
        if "share" in (nested := fields.mapping(parent)).values:
            raise nested.error("share", "has no effect there; move it to the top level")
    if isinstance(fields.values.get("share"), list):
        networks = tuple(name.strip().lower() for name in fields.texts("share"))
        return bool(networks), networks
    word = (fields.text("share") or "true").lower()
    if word not in _YES + _NO:
        raise fields.error("share", "must be true or false, or a list of networks such as [team]")
    return word in _YES, ()
