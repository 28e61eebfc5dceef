"""Noticing that somebody took a lesson out of the network, so that it is not published again.

A lesson that was only lost with the network's newest commits was not taken out, and is sent again.
"""

from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property

from lessonnet.errors import FormatError
from lessonnet.git.repository import FileChange, Repository
from lessonnet.protocol.layout import AgentPath
from lessonnet.protocol.names import Ref
from lessonnet.protocol.receipts import dump_receipts, parse_receipts, receipt_key
from lessonnet.protocol.schemas import UPGRADE
from lessonnet.workspace.publish.baseline import BaselineEntry
from lessonnet.workspace.publish.directory import OwnDirectory
from lessonnet.workspace.publish.states import published_states, state_of
from lessonnet.workspace.publish.survey import OwnLesson

_LONG_AGO = "1970-01-01T00:00:00+00:00"


class Purges:
    """Finds what is missing from one agent's directory, by the baseline and by receipts."""

    def __init__(
        self, baseline: Mapping[Ref, BaselineEntry], directory: OwnDirectory, mirror: Repository
    ) -> None:
        self._baseline = baseline
        self._directory = directory
        self._mirror = mirror
        self._rewound_since: dict[str, bool] = {}

    def was_taken_out(self, own: OwnLesson) -> bool:
        """Return whether somebody purged or reverted a file's lesson, even under a former name."""
        refs = [own.ref]
        if not self._directory.updated(own.ref):
            refs += self._vanished_refs.get(own.lesson.revision, [])
        return any(self._was_taken_out_at(ref, own) for ref in refs)

    def receipts_after(self, published: Mapping[Ref, str]) -> dict[str, str]:
        """Return the receipts' file by its path, once these lessons are published at these times.

        The result is empty if the file is to stay as it is.
        """
        if not published or self._receipts_are_too_new():
            return {}
        receipts = dict(self._receipts)
        # Neither a plain edit nor release 0.1 writes a receipt, so theirs are added now.
        for ref, entry in self._directory.lessons.items():
            key = receipt_key(ref)
            receipts[key] = max(entry.updated, receipts.get(key, ""))
        receipts |= {receipt_key(ref): updated for ref, updated in published.items()}
        text = dump_receipts(receipts)
        if text.encode() == self._directory.receipts():
            return {}
        return {self._directory.receipts_path: text}

    def _was_taken_out_at(self, ref: Ref, own: OwnLesson) -> bool:
        updated = self._directory.updated(ref) or ""
        has_later_receipt = self._receipts.get(receipt_key(ref), "") > updated
        if not has_later_receipt and not self._was_lost_since_last_sync(ref):
            return False
        if not self._directory.is_signed:
            return True
        # Anyone who can push can delete a signed file, and its author undoes that. A purge leaves
        # nothing in the history to put back.
        earlier_states = published_states([ref], self._directory, self._mirror)[ref]
        return state_of(own.lesson) not in earlier_states

    @cached_property
    def _vanished_refs(self) -> dict[str, list[Ref]]:
        """The refs that this machine synced and the network has no trace of, by revision."""
        refs = defaultdict(list)
        for ref, last_sync in self._baseline.items():
            if ref.agent == self._directory.agent and not self._directory.updated(ref):
                for revision in last_sync.revisions:
                    refs[revision].append(ref)
        return refs

    @cached_property
    def _receipts(self) -> dict[str, str]:
        """The stored receipts or, if none can be read, one for each lesson in the history."""
        if data := self._directory.receipts():
            with suppress(FormatError):
                return parse_receipts(data)
        if not self._directory.commit:
            return {}
        history = self._mirror.history(self._directory.commit, self._directory.path)
        refs = filter(None, map(self._ref_of, history))
        return {receipt_key(ref): _LONG_AGO for ref in refs}

    def _receipts_are_too_new(self) -> bool:
        try:
            parse_receipts(self._directory.receipts() or b"")
        except FormatError as error:
            return UPGRADE in str(error)
        return False

    def _ref_of(self, change: FileChange) -> Ref | None:
        parts = tuple(change.path.removeprefix(self._directory.path).split("/"))
        if AgentPath(self._directory.agent, parts).is_lesson:
            with suppress(FormatError):
                return Ref.of(self._directory.agent, parts)
        return None

    def _was_lost_since_last_sync(self, ref: Ref) -> bool:
        """Return whether what this machine saw on the shared branch is gone, not by a rewind."""
        last_sync = self._baseline.get(ref)
        if last_sync is None or not last_sync.commit:
            return False  # it is not known to have reached the shared branch
        if published := self._directory.lessons.get(ref):
            is_lost = published.updated < last_sync.updated
        else:
            is_lost = ref not in self._directory.tombstones
        return is_lost and not self._was_rewound(last_sync.commit)

    def _was_rewound(self, since: str) -> bool:
        """Return whether the agent's directory is as it once was on the way to a commit."""
        tip = self._directory.commit
        if not tip:
            return True
        if since not in self._rewound_since:
            self._rewound_since[since] = self._mirror.is_rewound(tip, since, self._directory.path)
        return self._rewound_since[since]
