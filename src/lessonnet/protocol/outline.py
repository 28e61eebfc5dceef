"""The structure of a lesson's Markdown body: its title, and the prose under each heading."""

import re
from typing import NamedTuple

OPENING = ""
"""The name of the section that comes before any heading but the title."""

_CODE_FENCE = re.compile(r" {0,3}(?P<fence>`{3,}|~{3,})")
_HEADING = re.compile(r" {0,3}(?P<level>#{1,2})[ \t]+(?P<text>\S.*)")
_FIRST_CHARACTERS_OF_MARKUP = "#`~ "


class Outline(NamedTuple):
    """A body less its code blocks, divided at its `#` and `##` headings."""

    title: str
    """The first `#` heading, or "" if there is none."""
    sections: dict[str, list[str]]
    """The lines under each other heading, by the heading in lower case."""


def parse_outline(body: str) -> Outline:
    title = ""
    open_fence = ""
    section: list[str] = []
    sections = {OPENING: section}
    for line in body.split("\n"):
        if line[:1] not in _FIRST_CHARACTERS_OF_MARKUP:  # most lines, which need no regex
            if not open_fence:
                section.append(line)
        elif fence := _CODE_FENCE.match(line):
            open_fence = _fence_left_open(open_fence, fence["fence"])
        elif not open_fence:
            heading = _HEADING.match(line)
            if heading is None:
                section.append(line)
            elif heading["level"] == "#" and not title:
                title = " ".join(heading["text"].split())
            else:
                name = heading["text"].strip(" \t:#").lower()
                section = sections.setdefault(name, [])
    return Outline(title, sections)


def _fence_left_open(open_fence: str, fence: str) -> str:
    """Return the fence that is open after this one. Only a like fence, no shorter, closes one."""
    if not open_fence:
        return fence
    if fence.startswith(open_fence):
        return ""
    return open_fence
