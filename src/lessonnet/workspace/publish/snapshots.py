"""Snapshots: the fields of a lesson's `network` block that come from the evidence.

They are the adoption count, the success rate and, if the author states none, the confidence.
"""

from collections import defaultdict
from dataclasses import replace
from functools import reduce
from operator import add

from lessonnet.network.index import NetworkIndex
from lessonnet.network.index_lessons import IndexedLesson
from lessonnet.protocol.lesson import parse_lesson
from lessonnet.protocol.names import Ref
from lessonnet.protocol.published import NO_CLAIM, Metadata, read_published, with_metadata
from lessonnet.protocol.records import Vote
from lessonnet.trust.evidence import claim_from, weigh_evidence
from lessonnet.workspace.publish.directory import OwnDirectory
from lessonnet.workspace.publish.records import Records
from lessonnet.workspace.publish.survey import OwnLesson, Survey


class Snapshots:
    """Works out the snapshots of one agent's lessons.

    It counts the records that this sync is about to publish, so that the next has nothing to do.
    """

    def __init__(self, directory: OwnDirectory, index: NetworkIndex, records: Records) -> None:
        self._agent = directory.agent
        self._directory = directory
        self._index = index
        self._own_votes: dict[str, list[Vote]] = defaultdict(list)  # on own lessons, by revision
        for votes in records.votes.values():
            for vote in votes:
                if vote.ref.agent == self._agent:
                    self._own_votes[vote.revision].append(vote)

    def with_evidence(self, metadata: Metadata, own: OwnLesson) -> Metadata:
        """Return the metadata of a lesson that is being published, with its snapshot filled in."""
        evidence = self._index.evidence(self._agent, own.lesson.revision, NO_CLAIM)
        claim = self._earned_claim(own)
        success_rate = self._success_rate(
            own.lesson.revision, measured=evidence.success_rate, stated=metadata.success_rate
        )
        return replace(
            metadata,
            adoption_count=evidence.adoption_count,
            success_rate=success_rate,
            confidence=metadata.confidence if claim is None else claim,
        )

    def refreshed_texts(self, survey: Survey) -> dict[Ref, str]:
        """Return the new text of each published lesson whose snapshot is out of date."""
        texts = {}
        for ref, entry in self._directory.lessons.items():
            if text := self._refreshed_text(entry, survey.lessons.get(ref)):
                texts[ref] = text
        return texts

    def _refreshed_text(self, entry: IndexedLesson, own: OwnLesson | None) -> str | None:
        """Return a published lesson with a new snapshot, or None if it needs none.

        The rest of the text is the network's, so that any of the agent's machines writes the same.
        """
        claim = None
        if own and own.lesson.revision == entry.revision:
            claim = self._earned_claim(own)
        if claim is None:
            claim = entry.claim
        success_rate = self._success_rate(
            entry.revision, measured=entry.success_rate, stated=entry.stated_rate
        )
        is_current = (
            entry.snapshot == entry.adopters
            and entry.stated_rate == success_rate
            and entry.claim == claim
        )
        if is_current:
            return None
        old_text = self._directory.text_of(entry.ref)
        if old_text is None:
            return None
        published = read_published(parse_lesson(old_text))
        metadata = replace(
            published.metadata,
            adoption_count=entry.adopters,
            confidence=claim,
            success_rate=success_rate,
        )
        text = with_metadata(published.lesson, metadata).lesson.text
        return None if text == old_text else text

    def _success_rate(
        self, revision: str, *, measured: float | None, stated: float | None
    ) -> float | None:
        """Return the rate that the network has `measured`, with this agent's latest runs.

        Where nobody has reported a run, the lesson keeps the rate that it has `stated`.
        """
        if own_votes := self._own_votes.get(revision):
            votes = self._index.votes_on(self._agent, revision)
            votes = votes | {self._agent: reduce(add, own_votes)}
            measured = weigh_evidence(NO_CLAIM, self._agent, votes, self._index.config).success_rate
        return stated if measured is None else measured

    def _earned_claim(self, own: OwnLesson) -> float | None:
        """Return the confidence that the agent's own results give a lesson that states none."""
        if own.lesson.claim is not None:
            return None
        return claim_from(self._own_votes.get(own.lesson.revision, ()))
