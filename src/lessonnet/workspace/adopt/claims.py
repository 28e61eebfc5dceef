"""The author's claim for an adopted revision.

An author either states a claim or earns one from its own results. An earned claim moves while the
revision stays the same, so a copy leaves it out, and readers take it from the network.
"""

from dataclasses import replace

from lessonnet.network.index import NetworkIndex
from lessonnet.protocol.names import Ref
from lessonnet.protocol.published import NO_CLAIM, Published
from lessonnet.trust.evidence import claim_from


def without_earned_claim(index: NetworkIndex, ref: Ref, published: Published) -> Published:
    """Return a lesson with no claim in its metadata, if its author earned that claim."""
    lesson = published.lesson
    is_stated = "confidence" in lesson.document.header.data
    if is_stated or published.metadata.confidence != _earned_claim(index, ref, lesson.revision):
        return published
    return replace(published, metadata=replace(published.metadata, confidence=NO_CLAIM))


def claim_of(index: NetworkIndex, ref: Ref, revision: str, in_copy: float) -> float:
    """Return the claim for a revision: the network's if it has that one, or else the copy's.

    Where the copy has none, the author's records still show what the revision earned.
    """
    entry = index.entry(index.successor(ref, revision))
    if entry and entry.revision == revision:
        return entry.claim
    earned = _earned_claim(index, ref, revision) if in_copy == NO_CLAIM else None
    return in_copy if earned is None else earned


def _earned_claim(index: NetworkIndex, ref: Ref, revision: str) -> float | None:
    authors_vote = index.votes_on(ref.agent, revision).get(ref.agent)
    return claim_from([authors_vote]) if authors_vote else None
