"""Whether this machine's file may replace what the network has."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from lessonnet.errors import FormatError
from lessonnet.git.versions import committed_versions
from lessonnet.network.index import IndexedLesson
from lessonnet.protocol.lesson import Lesson, lesson_text, parse_lesson
from lessonnet.protocol.names import Ref
from lessonnet.protocol.tombstones import Tombstone
from lessonnet.workspace.publish.baseline import GONE, UNCONFIRMED, BaselineEntry
from lessonnet.workspace.publish.survey import OwnLesson


@dataclass(frozen=True)
class Precedence:
    """For one agent's lessons, against one state of the network."""

    root: Path
    baseline: Mapping[Ref, BaselineEntry]
    entries: Mapping[Ref, IndexedLesson]
    tombstones: Mapping[Ref, Tombstone]
    overwrite: Collection[Ref]
    signed: bool
    is_rewound: Callable[[str], bool]
    """Whether the agent's directory is as it once was on the way to a commit."""

    def changed(self, ref: Ref, digest: str) -> bool:
        known = self.baseline.get(ref)
        return known is None or known.digest != digest or ref in self.overwrite

    def against(self, own: OwnLesson) -> str | None:
        """Why a lesson should not be published."""
        return self._taken_out(own.ref) or self._overtaken(own)

    def may_retire(self, entry: IndexedLesson, path: str, own: OwnLesson | None) -> bool:
        """Raises if that would retire a revision that this machine has not seen."""
        if self._rolled_back(entry.ref, entry.updated):
            return True
        if not self.changed(entry.ref, own.digest if own else GONE):
            return False  # this machine retired it, and another has brought it back
        if not own or own.lesson.revision != entry.revision:
            self._check_seen(entry.ref, path, entry.revision)
        return True

    def _overtaken(self, own: OwnLesson) -> str | None:
        """What another machine has done to a lesson since this one last touched its file.

        Raises if both have changed it.
        """
        ref, revision = own.ref, own.lesson.revision
        known, changed = self.baseline.get(ref), self.changed(ref, own.digest)
        if ref in self.overwrite:
            return None
        if entry := self.entries.get(ref):
            if entry.revision == revision:
                if known or own.lesson.claim in (None, entry.claim):
                    return None
                if all(earlier.claim != entry.claim for earlier in self._history(own.path)):
                    remedy = f"to change that, sync with --overwrite {ref}"
                    return f"another machine claimed a confidence of {entry.claim}; {remedy}"
            elif not self._rolled_back(ref, entry.updated):
                if not changed:
                    return f"another machine published a later revision; see `lessonnet show {ref}`"
                self._check_seen(ref, own.path, entry.revision)
        elif (stone := self.tombstones.get(ref)) and not self._rolled_back(ref, stone.retired):
            agreed = known and (known.updated == stone.retired or known.digest == UNCONFIRMED)
            rewritten = revision != stone.revision and stone.reason != "unshared"
            if not changed or not (agreed or rewritten):
                remedy = f"to bring it back, sync with --overwrite {ref}"
                return f"another machine retired it ({stone}); {remedy}"
            self._check_seen(ref, own.path, stone.revision)
        return None

    def _rolled_back(self, ref: Ref, updated: str) -> bool:
        """Whether the network is older than this machine has seen it: its history was rewound."""
        return ref in self.baseline and updated < self.baseline[ref].updated

    def _taken_out(self, ref: Ref) -> str | None:
        """Says so if it was purged or reverted, as opposed to lost with the newest commits."""
        known, entry = self.baseline.get(ref), self.entries.get(ref)
        if not (known and known.commit) or ref in self.overwrite:
            return None
        if self.signed:
            return None  # only a revocation takes a lesson out of a signed directory
        lost = self._rolled_back(ref, entry.updated) if entry else ref not in self.tombstones
        if not lost or self.is_rewound(known.commit):
            return None
        return f"somebody took it out of the network; to publish it, sync with --overwrite {ref}"

    def _check_seen(self, ref: Ref, path: str, revision: str) -> None:
        known = self.baseline.get(ref)
        if ref in self.overwrite or (known and revision in known.revisions):
            return
        if any(earlier.revision == revision for earlier in self._history(path)):
            return
        raise FormatError(
            f"the network has a revision that this machine has not seen; read it with "
            f"`lessonnet show {ref}`, then copy it here or sync with --overwrite {ref}"
        )

    def _history(self, path: str) -> Iterator[Lesson]:
        for data in committed_versions(self.root / path):
            with suppress(FormatError):
                yield parse_lesson(lesson_text(data))
