"""Taking other agents' lessons in, and living with them."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import TypeAlias, TypeVar

from lessonnet.api.base import Base, StrPath, operation
from lessonnet.api.federation import combined
from lessonnet.api.joined_network import JoinedNetwork
from lessonnet.errors import UsageError
from lessonnet.git.merge import MergeSide
from lessonnet.protocol.names import Ref
from lessonnet.workspace.adopt import candidates, manage
from lessonnet.workspace.adopt.adopted_lessons import AdoptedLessons
from lessonnet.workspace.adopt.by_hand import AdoptResult, adopt
from lessonnet.workspace.adopt.by_policy import adopt_and_explore
from lessonnet.workspace.adopt.candidates import Candidate, Unreadable
from lessonnet.workspace.adopt.manage import Dropped, Feedback, FeedbackVerdict, Forked
from lessonnet.workspace.adopt.review import Review, Reviewer
from lessonnet.workspace.adopt.update import UpdateResult, update
from lessonnet.workspace.ledger.audit import LedgerCheck, verify

_Batch: TypeAlias = list[Candidate | Unreadable]
_R = TypeVar("_R")


class Adopting(Base):
    @operation
    def review(
        self,
        *lessons: StrPath,
        everything: bool = False,
        source: StrPath | None = None,
        judge: bool = False,
    ) -> list[Review]:
        """Judge the named lessons, `everything` by other agents, or a `source` folder's."""

        def review(adopted_lessons: AdoptedLessons, found: _Batch) -> list[Review]:
            return Reviewer(adopted_lessons).review(found)

        reviews = self._with_candidates(review, lessons, everything, source, dry_run=True)
        if not judge:
            return reviews
        from lessonnet.learn.judge import judged

        return judged(reviews, self._default.settings, self._warn)

    @operation
    def adopt(
        self,
        *lessons: StrPath,
        everything: bool = False,
        source: StrPath | None = None,
        force: bool = False,
        dry_run: bool = False,
    ) -> AdoptResult:
        """Copy lessons, chosen as for `review`, into lessons/adopted/.

        `force` overrides a conflict or a flag of the screen, and replaces a copy that differs.
        """

        def take(adopted_lessons: AdoptedLessons, found: _Batch) -> AdoptResult:
            return adopt(found, adopted_lessons, self._progress, force=force)

        return self._with_candidates(take, lessons, everything, source, dry_run)

    @operation
    def adopt_auto(self, *, dry_run: bool = False) -> AdoptResult:
        """Adopt the lessons and the new revisions that pass the policy."""
        return combined(
            self._each(lambda it: it.tend(adopt_and_explore, dry_run=dry_run, fetch=True))
        )

    @operation
    def update(
        self,
        *lessons: StrPath,
        prefer: MergeSide | None = None,
        force: bool = False,
        dry_run: bool = False,
    ) -> UpdateResult:
        """Merge the fetched revisions into the named copies, or into all.

        Where both sides changed a line, the copy is left alone unless `prefer` picks one.
        """
        names = _by_link(map(self._held, lessons))

        def merge(names: list[str], adopted_lessons: AdoptedLessons) -> UpdateResult:
            refs = {manage.find_adopted(adopted_lessons, name) for name in names}
            refs = refs or {*adopted_lessons.copies, *adopted_lessons.broken}
            return update(adopted_lessons, sorted(refs), prefer=prefer, force=force)

        def work(link: JoinedNetwork) -> UpdateResult:
            return link.tend(partial(merge, names.get(link, [])), dry_run=dry_run, fetch=True)

        return combined(self._each(work, names or None))

    @operation
    def feedback(self, lesson: StrPath, verdict: FeedbackVerdict, reason: str = "") -> Feedback:
        """Say that an adopted or own lesson helped or harmed. The next sync publishes it."""
        if verdict not in ("helped", "harmed"):
            raise UsageError("the verdict must be helped or harmed")
        link, name = self._held(lesson)
        return link.tend(lambda it: manage.give_feedback(it, name, verdict, reason), dry_run=False)

    @operation
    def drop(self, lesson: StrPath, reason: str = "", *, dry_run: bool = False) -> Dropped:
        """Remove an adopted lesson. The policy will not bring it back."""
        link, name = self._held(lesson)
        return link.tend(lambda it: manage.drop(it, name, reason), dry_run=dry_run)

    @operation
    def fork(self, lesson: StrPath, to: str | None = None, *, dry_run: bool = False) -> Forked:
        """Make an adopted lesson the agent's own, at `category/slug` if `to` gives one."""
        link, name = self._held(lesson)
        return link.tend(lambda it: manage.fork(it, name, to), dry_run=dry_run)

    @operation
    def verify_ledger(self) -> LedgerCheck:
        """Look for entries that were edited, removed or cut off."""
        settings = self._default.settings
        with self._default.writing(dry_run=not settings.local.is_dir()):
            return verify(settings)

    def _with_candidates(
        self,
        work: Callable[[AdoptedLessons, _Batch], _R],
        lessons: Iterable[StrPath],
        everything: bool,
        source: StrPath | None,
        dry_run: bool,
    ) -> _R:
        if source is not None and not Path(source).is_dir():
            raise UsageError(f"there is no folder {source}")
        names = _by_link(map(self._published, lessons))
        if source is not None or not (names or everything):
            names.setdefault(self._default, [])

        def gather(link: JoinedNetwork, adopted_lessons: AdoptedLessons) -> _R:
            index, settings = adopted_lessons.index, link.settings
            found = [candidates.resolve(name, settings, index) for name in names.get(link, ())]
            if everything:
                others = [ref for ref in index.refs() if Ref(ref).agent != settings.member]
                found += candidates.from_network(index, others, settings)
            if source is not None and settings.is_default:
                found += candidates.from_folder(Path(source).resolve(), settings)
            return work(adopted_lessons, found)

        def visit(link: JoinedNetwork) -> _R:
            fetch = everything or not all(map(candidates.is_file_name, names[link]))
            return link.tend(partial(gather, link), dry_run=dry_run, fetch=fetch)

        if everything:
            return combined(self._each(visit, dict.fromkeys([*names, *self._links])))
        return combined([visit(link) for link in names])


def _by_link(routes: Iterable[tuple[JoinedNetwork, str]]) -> dict[JoinedNetwork, list[str]]:
    names: dict[JoinedNetwork, list[str]] = {}
    for link, name in routes:
        names.setdefault(link, []).append(name)
    return names
