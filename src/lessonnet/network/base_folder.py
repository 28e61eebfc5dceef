"""Telling whether a network keeps its agents' directories under `agents/` or at its root."""

from contextlib import suppress

from lessonnet.errors import FormatError
from lessonnet.git.trees import Tree
from lessonnet.protocol.layout import AGENTS, ROOT, locate, size_limit
from lessonnet.protocol.lesson import lesson_text, parse_lesson
from lessonnet.protocol.names import META


def find_base(tree: Tree) -> str:
    """Return the folder that holds the agents' directories.

    That is `agents/`, unless nobody has published there and somebody has at the root. So a stray
    file in either place hides nothing in the other.
    """
    at_root = [name for name in list_agents(tree, ROOT) if f"{name}/" != AGENTS]
    if not at_root:
        return AGENTS
    if any(_has_published(tree, AGENTS, agent) for agent in list_agents(tree, AGENTS)):
        return AGENTS
    if any(_has_published(tree, ROOT, agent) for agent in at_root):
        return ROOT
    return AGENTS


def list_agents(tree: Tree, base: str) -> list[str]:
    """Return the folders in `base` whose files would be taken for an agent's."""
    return [name for name in tree.folders(base) if locate(f"{base}{name}/any-file", base)]


def _has_published(tree: Tree, base: str, agent: str) -> bool:
    """Tell whether a directory has a record or the like, or a lesson that names it as origin."""
    lessons = []
    for file in tree.files(base + agent):
        place = locate(file.path, base)
        if place is None or not place.is_signed or not file.regular:
            continue
        if place.path[0] == META:
            return True
        max_bytes, _ = size_limit(place)
        if file.size <= max_bytes:
            lessons.append(file)
    for data in tree.read(lessons):
        with suppress(FormatError):
            if parse_lesson(lesson_text(data)).block.text("agent_origin") == agent:
                return True
    return False
