"""The checks for files that are each fine alone, but cannot both be there."""

import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from itertools import chain

from lessonnet.maintain.findings import Finding, new_finding
from lessonnet.protocol.names import Ref


def find_collisions(paths: Collection[str], refs: Mapping[str, Ref]) -> Iterator[Finding]:
    """Report the `paths` that differ only in case, and the lessons that share a ref or an id.

    `refs` has each lesson's ref by its path. A file is reported once, under the first rule that it
    breaks.
    """
    lesson_ids = {path: ref.lesson_id for path, ref in refs.items()}
    findings = chain(
        _case_collisions(paths),
        _name_collisions(refs, rule="ref-collision", label="ref"),
        _name_collisions(lesson_ids, rule="id-collision", label="lesson_id"),
    )
    reported: set[str] = set()
    for finding in findings:
        if finding.path not in reported:
            reported.add(finding.path)
            yield finding


def _case_collisions(paths: Collection[str]) -> Iterator[Finding]:
    """Report each path that another spells in a different letter case.

    Folders count too: a checkout on macOS or Windows would pour two into one.
    """
    clashes = _clashing_spellings(paths)
    if not clashes:
        return
    for path in paths:
        for prefix in _prefixes(path):
            if prefix in clashes:
                other = min(clashes[prefix] - {prefix})
                message = f"{prefix} and {other} differ only in letter case"
                yield new_finding("case-collision", path, message)
                break


def _clashing_spellings(paths: Collection[str]) -> dict[str, set[str]]:
    """Map each file or folder that is spelled in several ways to all of its spellings."""
    prefixes: set[str] = set()
    for path in paths:
        prefixes.update(_prefixes(path))

    by_folded_name: dict[str, set[str]] = defaultdict(set)
    for prefix in prefixes:
        by_folded_name[unicodedata.normalize("NFC", prefix).casefold()].add(prefix)

    clashes = {}
    for spellings in by_folded_name.values():
        if len(spellings) > 1:
            clashes.update(dict.fromkeys(spellings, spellings))
    return clashes


def _name_collisions(names: Mapping[str, str], *, rule: str, label: str) -> Iterator[Finding]:
    """Report each path to which `names` gives the same name as to another."""
    paths_by_name: dict[str, list[str]] = defaultdict(list)
    for path, name in names.items():
        paths_by_name[name].append(path)

    for name, paths in paths_by_name.items():
        if len(paths) < 2:
            continue
        first, second = paths[:2]
        for path in paths:
            other = second if path == first else first
            yield new_finding(rule, path, f"{other} has the same {label}, {name}")


def _prefixes(path: str) -> list[str]:
    """Return `a`, `a/b` and `a/b/c` for `a/b/c`."""
    parts = path.split("/")
    return ["/".join(parts[:end]) for end in range(1, len(parts) + 1)]
