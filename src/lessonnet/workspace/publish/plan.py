"""A plan: everything that one sync would change, in the network and in the baseline."""

from dataclasses import dataclass, field

from lessonnet.protocol.names import Ref
from lessonnet.protocol.tombstones import Tombstone
from lessonnet.workspace.publish.baseline import BaselineEntry
from lessonnet.workspace.publish.records import Records
from lessonnet.workspace.results import Skip


@dataclass
class Plan:
    """What a sync would do to one state of the network. Making it changes nothing."""

    base_commit: str | None = None
    """The network's commit that the plan was made against."""
    files: dict[str, str | None] = field(default_factory=dict)
    """The new text of each path in the network, or None to delete it."""

    published: list[Ref] = field(default_factory=list)
    retired: dict[Ref, Tombstone] = field(default_factory=dict)
    unchanged: list[Ref] = field(default_factory=list)
    refreshed: list[Ref] = field(default_factory=list)
    """The lessons of which only the snapshot of the evidence changes."""
    elsewhere: list[Ref] = field(default_factory=list)
    """The lessons published under this agent's name that have no file here."""
    skipped: list[Skip] = field(default_factory=list)
    records: Records = field(default_factory=Records.empty)

    baseline_before_push: dict[Ref, BaselineEntry] = field(default_factory=dict)
    """The baseline to store ahead of the push, in case its answer never arrives."""
    baseline_after_push: dict[Ref, BaselineEntry] = field(default_factory=dict)

    accounted_for: set[str] = field(default_factory=set)
    """The published files that this workspace can account for by itself, and so may sign."""
    accident: str | None = None
    """Why this looks like an accident, which only `--prune` should carry out."""

    @property
    def renames(self) -> dict[Ref, Ref]:
        """The new ref of each lesson that is retired only to be published under another."""
        published = set(self.published)
        return {
            ref: tombstone.renamed_to
            for ref, tombstone in self.retired.items()
            if tombstone.renamed_to and tombstone.renamed_to in published
        }

    def baseline_once_landed(self, commit: str | None) -> dict[Ref, BaselineEntry]:
        """Return the baseline for when the shared branch has all of this plan.

        `commit` is the commit that put it there, or None if none was needed.
        """
        holding_commit = commit or self.base_commit or ""
        baseline = dict(self.baseline_after_push)
        for ref in (*self.published, *self.unchanged):
            if not baseline[ref].commit:
                baseline[ref] = baseline[ref]._replace(commit=holding_commit)
        return baseline
