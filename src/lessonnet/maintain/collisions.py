"""Files that are fine alone, and cannot both be there."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping

from lessonnet.maintain.findings import Finding, finding
from lessonnet.protocol.names import Ref


def collisions(paths: Collection[str], refs: Mapping[str, Ref]) -> Iterator[Finding]:
    """Each file is reported once, under the first rule that it breaks."""
    reported: set[str] = set()
    for found in (*_by_case(paths), *_by_name(refs, "ref-collision", "ref", str)):
        if found.path not in reported:
            reported.add(found.path)
            yield found
    for found in _by_name(refs, "id-collision", "lesson_id", lambda ref: ref.lesson_id):
        if found.path not in reported:
            yield found


def _by_case(paths: Collection[str]) -> Iterator[Finding]:
    """Folders count too: a checkout on macOS or Windows would pour two into one."""
    spellings: dict[str, set[str]] = defaultdict(set)
    for part in {part for path in paths for part in _way_to(path)}:
        spellings[unicodedata.normalize("NFC", part).casefold()].add(part)
    twins = {part: group for group in spellings.values() if len(group) > 1 for part in group}
    for path in paths if twins else ():
        if part := next((part for part in _way_to(path) if part in twins), ""):
            message = f"{part} and {min(twins[part] - {part})} differ only in letter case"
            yield finding("case-collision", path, message)


def _by_name(
    refs: Mapping[str, Ref], rule: str, what: str, name_of: Callable[[Ref], str]
) -> Iterator[Finding]:
    groups = defaultdict(list)
    for path, ref in refs.items():
        groups[name_of(ref)].append(path)
    for name, group in groups.items():
        for path in group if group[1:] else ():
            other = group[path == group[0]]
            yield finding(rule, path, f"{other} has the same {what}, {name}")


def _way_to(path: str) -> list[str]:
    parts = path.split("/")
    return ["/".join(parts[:end]) for end in range(1, len(parts) + 1)]
