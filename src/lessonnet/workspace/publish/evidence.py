"""The part of a plan that publishes evidence: the agent's records, and its lessons' snapshots."""

from functools import partial

from lessonnet.git.repository import Repository
from lessonnet.network.index import NetworkIndex
from lessonnet.workspace.ledger.tally import Tally
from lessonnet.workspace.publish.directory import OwnDirectory
from lessonnet.workspace.publish.plan import Plan
from lessonnet.workspace.publish.records import plan_records
from lessonnet.workspace.publish.snapshots import Snapshots
from lessonnet.workspace.publish.survey import Survey
from lessonnet.workspace.settings import Settings


class EvidencePlanner:
    """Plans the records as if each shared file will go out, and again if one does not.

    The first plan is needed early, since a lesson is published with a snapshot that counts them.
    """

    def __init__(
        self,
        settings: Settings,
        survey: Survey,
        directory: OwnDirectory,
        *,
        index: NetworkIndex,
        mirror: Repository,
        tally: Tally,
    ) -> None:
        self._survey = survey
        self._directory = directory
        self._index = index
        self._plan_records = partial(
            plan_records, directory.agent, tally, index, mirror, share_all=settings.share_all
        )
        self._shared = {own.ref: own.lesson.revision for own in survey.shared}
        self._records = self._plan_records(shared=self._shared)
        self.snapshots = Snapshots(directory, index, self._records)

    def add_to(self, plan: Plan) -> None:
        """Write the agent's records, and refresh the snapshots in lessons that stay as they are."""
        self._leave_out_unpublished(plan)
        plan.records = self._records
        plan.files |= self._records.files
        for ref, text in self.snapshots.refreshed_texts(self._survey).items():
            path = self._directory.path_of(ref)
            if path not in plan.files:
                plan.files[path] = text
                plan.refreshed.append(ref)

    def _leave_out_unpublished(self, plan: Plan) -> None:
        """Plan the records again if a shared file turned out not to reach the network."""
        reaching = {ref: self._shared[ref] for ref in plan.published}
        for ref, entry in self._directory.lessons.items():
            if self._shared.get(ref) == entry.revision:
                reaching[ref] = entry.revision
        if reaching != self._shared:
            self._records = self._plan_records(shared=reaching)
            self.snapshots = Snapshots(self._directory, self._index, self._records)
