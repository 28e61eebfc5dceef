"""Taking other agents' lessons in, and living with them."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from os import fspath
from pathlib import Path

from lessonnet.api.base import Base, StrPath, operation
from lessonnet.errors import UsageError
from lessonnet.network.merge import Side
from lessonnet.protocol.names import Ref
from lessonnet.workspace import candidates, local
from lessonnet.workspace.adopt import AdoptResult, adopt
from lessonnet.workspace.audit import LedgerCheck, verify
from lessonnet.workspace.automatic import adopt_by_policy
from lessonnet.workspace.candidates import Candidate, Unreadable
from lessonnet.workspace.holdings import Holdings
from lessonnet.workspace.local import Dropped, Feedback, Forked, Verdict
from lessonnet.workspace.review import Review, Reviewer
from lessonnet.workspace.update import UpdateResult, update


class Adopting(Base):
    @operation
    def review(
        self, *lessons: StrPath, everything: bool = False, source: StrPath | None = None
    ) -> list[Review]:
        """Judge the named lessons, `everything` by other agents, or a `source` folder's."""
        with self._candidates(lessons, everything, source, dry_run=True) as (holdings, found):
            return Reviewer(holdings).review(found)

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
        with self._candidates(lessons, everything, source, dry_run) as (holdings, found):
            return adopt(found, holdings, self._progress, force=force)

    @operation
    def adopt_auto(self, *, dry_run: bool = False) -> AdoptResult:
        """Adopt the lessons and the new revisions that pass the policy."""
        with self._holdings(dry_run, fetch=True) as holdings:
            return adopt_by_policy(holdings)

    @operation
    def update(
        self,
        *lessons: StrPath,
        prefer: Side | None = None,
        force: bool = False,
        dry_run: bool = False,
    ) -> UpdateResult:
        """Merge the fetched revisions into the named copies, or into all.

        Where both sides changed a line, the copy is left alone unless `prefer` picks one.
        """
        with self._holdings(dry_run, fetch=True) as holdings:
            refs = {local.find_adopted(holdings, fspath(lesson)) for lesson in lessons}
            return update(
                holdings,
                sorted(refs or {*holdings.copies, *holdings.broken}),
                prefer=prefer,
                force=force,
            )

    @operation
    def feedback(self, lesson: StrPath, verdict: Verdict, reason: str = "") -> Feedback:
        """Say that an adopted or own lesson helped or harmed. The next sync publishes it."""
        if verdict not in ("helped", "harmed"):
            raise UsageError("the verdict must be helped or harmed")
        with self._holdings(dry_run=False) as holdings:
            return local.give_feedback(holdings, fspath(lesson), verdict, reason)

    @operation
    def drop(self, lesson: StrPath, reason: str = "", *, dry_run: bool = False) -> Dropped:
        """Remove an adopted lesson. The policy will not bring it back."""
        with self._holdings(dry_run) as holdings:
            return local.drop(holdings, fspath(lesson), reason)

    @operation
    def fork(self, lesson: StrPath, to: str | None = None, *, dry_run: bool = False) -> Forked:
        """Make an adopted lesson the agent's own, at `category/slug` if `to` gives one."""
        with self._holdings(dry_run) as holdings:
            return local.fork(holdings, fspath(lesson), to)

    @operation
    def verify_ledger(self) -> LedgerCheck:
        """Look for entries that were edited, removed or cut off."""
        with self._writing(dry_run=not self._settings.local.is_dir()):
            return verify(self._settings)

    @contextmanager
    def _candidates(
        self, lessons: Iterable[StrPath], everything: bool, source: StrPath | None, dry_run: bool
    ) -> Iterator[tuple[Holdings, list[Candidate | Unreadable]]]:
        names = [fspath(lesson) for lesson in lessons]
        fetch = everything or not all(map(candidates.is_file_name, names))
        with self._holdings(dry_run, fetch) as holdings:
            index = holdings.index
            found = [candidates.resolve(name, self._settings, index) for name in names]
            if everything:
                others = [ref for ref in index.refs() if Ref(ref).agent != self.agent]
                found += candidates.from_network(index, others, self._settings)
            if source is not None:
                if not Path(source).is_dir():
                    raise UsageError(f"there is no folder {source}")
                found += candidates.from_folder(Path(source).resolve(), self._settings)
            yield holdings, found
