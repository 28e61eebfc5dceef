"""The active lessons of a workspace, own and adopted, and the conflicts of others with them."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from lessonnet.errors import FormatError
from lessonnet.protocol.lesson import Lesson, parse_lesson
from lessonnet.protocol.names import Ref
from lessonnet.trust.conflicts import Kind, conflict
from lessonnet.trust.similarity import Profile, Scale, Shelf
from lessonnet.workspace.copies import copy_path
from lessonnet.workspace.holdings import Holdings
from lessonnet.workspace.survey import own_files, own_refs, read_text

NEAREST = 3
MAX_CONFLICTS = 10


@dataclass(frozen=True)
class Conflict:
    kind: Kind
    local: str
    """The other lesson's path. For one in the same batch, the path that it would have."""
    in_batch: bool
    rule: str
    local_rule: str
    shared_triggers: list[str]
    similarity: float

    def __str__(self) -> str:
        verb = {
            "duplicate": "duplicates",
            "contradiction": "contradicts",
            "overlap": "overlaps",
        }
        batch = ", which is in the same batch" if self.in_batch else ""
        return f"it {verb[self.kind]} {self.local}{batch}"


@dataclass(frozen=True)
class Comparison:
    conflicts: list[Conflict]
    nearest: list[str]


class Library:
    def __init__(self, holdings: Holdings) -> None:
        self._holdings = holdings
        self._profiles: dict[str, Profile] = {}

    def path_of(self, ref: Ref) -> str:
        """Where a lesson is, or would be, in this workspace."""
        settings = self._holdings.settings
        own = self._own_refs.get(ref) if ref.agent == settings.agent else None
        return settings.relative(own or copy_path(settings, ref))

    def compare(self, batch: Sequence[tuple[str, Lesson]]) -> list[Comparison]:
        """Compare each lesson with the local ones and the rest, but none at its own path."""
        if not batch:
            return []
        local = {self._profile(path, lesson): path for path, lesson in self._lessons()}
        profiles = [self._profile(path, lesson) for path, lesson in batch]
        peers = {
            profile: path
            for profile, (path, _) in zip(profiles, batch, strict=True)
            if profile not in local
        }
        scale, shelves = Scale([*local, *peers]), (Shelf(local), Shelf(peers))
        paths = local | peers
        comparisons = []
        for profile, (path, _) in zip(profiles, batch, strict=True):
            others = [
                it for shelf in shelves for it in shelf.shortlist(profile) if paths[it] != path
            ]
            likeness = {other: scale.likeness(profile, other) for other in others}
            others.sort(key=lambda other: (-likeness[other].overall, paths[other]))
            conflicts = [
                Conflict(
                    kind=kind,
                    local=paths[other],
                    in_batch=other in peers,
                    rule=profile.rule,
                    local_rule=other.rule,
                    shared_triggers=sorted(profile.triggers & other.triggers),
                    similarity=round(likeness[other].overall, 2),
                )
                for other in others
                if (kind := conflict(profile, other, likeness[other]))
            ]
            conflicts.sort(key=lambda found: (found.in_batch, found.kind == "duplicate"))
            nearest = [local[other] for other in others if other in local]
            comparisons.append(Comparison(conflicts[:MAX_CONFLICTS], nearest[:NEAREST]))
        return comparisons

    def _lessons(self) -> Iterable[tuple[str, Lesson]]:
        adopted = {self.path_of(ref): copy.lesson for ref, copy in self._holdings.copies.items()}
        return ((path, lesson) for path, lesson in (self._own | adopted).items() if lesson.active)

    @cached_property
    def _own_refs(self) -> dict[Ref, Path]:
        return own_refs(self._holdings.settings)

    @cached_property
    def _own(self) -> dict[str, Lesson]:
        settings = self._holdings.settings
        lessons = {}
        for file in own_files(settings):
            with suppress(FormatError):
                lessons[settings.relative(file)] = parse_lesson(read_text(file))
        return lessons

    def _profile(self, path: str, lesson: Lesson) -> Profile:
        if (key := f"{lesson.revision} {path}") not in self._profiles:
            self._profiles[key] = Profile.of(lesson)
        return self._profiles[key]
