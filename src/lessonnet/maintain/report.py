"""What a change to a network does, for the maintainer who must judge it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from lessonnet.maintain.change import Change
from lessonnet.maintain.checkout import indexed
from lessonnet.maintain.findings import Finding
from lessonnet.maintain.neighbours import compare_with_network
from lessonnet.maintain.network_checks import charter_fault, charter_of
from lessonnet.network.index import NetworkIndex
from lessonnet.protocol.names import META, Ref
from lessonnet.protocol.network_config import NETWORK_CONFIG_FILE
from lessonnet.protocol.published import Published
from lessonnet.trust.bands import band
from lessonnet.trust.comparison import Comparison, Conflict
from lessonnet.trust.secrets import redact

ChangeKind = Literal["added", "changed", "renamed", "retired"]


@dataclass(frozen=True)
class Item:
    ref: str
    kind: ChangeKind
    rule: str
    adopters: int = 0
    """How many voters hold the revision that this replaces or retires."""
    note: str = ""
    """The old rule where that has changed, the old ref, or the reason for retiring."""
    revision: str = ""
    """The one that the change brings."""


@dataclass(frozen=True)
class Clash:
    ref: str
    conflict: Conflict


@dataclass(frozen=True)
class Claim:
    ref: str
    claim: str


@dataclass(frozen=True)
class Report:
    agents: list[str]
    lessons: list[Item]
    conflicts: list[Clash]
    claims: list[Claim]
    """Those that no record supports."""
    findings: list[Finding]
    records: int
    """Changed files that hold nothing but evidence, or a new snapshot of it."""
    other_files: list[str]
    roster: list[str]
    """What changes in network.toml."""


def report(change: Change, author: str | None, account: str | None) -> Report:
    target = change.trees.target
    with indexed(target.repository, target.commit) as index:
        items = list(_items(change, index))
        fresh = {
            it.ref: change.after.lessons[Ref(it.ref)][1].lesson
            for it in items
            if it.kind in ("added", "changed")
        }
        compared = compare_with_network(index, fresh, change.retired)
        claims = [
            Claim(ref, claim)
            for ref, (_, published) in change.after.lessons.items()
            for claim in _unsupported(ref, published, change, index)
        ]
        roster = list(_roster(change, index)) if NETWORK_CONFIG_FILE in change.places else []
    clashes = [
        Clash(ref, conflict)
        for ref, comparison in compared.items()
        for conflict in comparison.conflicts
        if not (conflict.in_batch and conflict.local < ref and _mutual(ref, conflict, compared))
    ]
    lessons = {path for side in (change.before, change.after) for path, _ in side.lessons.values()}
    snapshots = len(change.after.lessons) - sum(it.kind != "retired" for it in items)
    return Report(
        agents=change.agents,
        lessons=items,
        conflicts=sorted(clashes, key=lambda it: (it.conflict.kind, it.ref)),
        claims=claims,
        findings=sorted(set(change.check(author, account))),
        records=snapshots
        + sum(bool(it and it.is_signed and it.path[0] == META) for it in change.places.values()),
        roster=roster,
        other_files=[
            redact(path)
            for path, place in change.places.items()
            if path not in lessons
            and not (roster and path.startswith(NETWORK_CONFIG_FILE))
            and not (place and place.path[0] == META)
        ],
    )


def _roster(change: Change, index: NetworkIndex) -> Iterator[str]:
    if charter_fault(change.trees.new):
        return  # which is a finding, and says nothing of what was meant
    old, new = change.charter, charter_of(change.trees.new)
    for agent in sorted({*old.roster, *new.roster}):
        if old.roster.get(agent) != new.roster.get(agent):
            both = agent in old.roster and agent in new.roster
            yield f"{'changes' if both else 'adds' if agent in new.roster else 'removes'} {agent}"
    for agent in sorted(new.revoked_agents.keys() - old.revoked_agents.keys()):
        reach = sum(entry.adopters for entry in index.published_by(agent))
        yield f"revokes {agent}, whose lessons are adopted {reach} times"
    for revision in sorted(new.revoked_revisions.keys() - old.revoked_revisions.keys()):
        yield f"revokes the revision {revision[:12]}"
    for name in sorted(
        {*old.revoked_agents, *old.revoked_revisions}
        - {*new.revoked_agents, *new.revoked_revisions}
    ):
        yield f"lifts the revocation of {name}"
    for name in ("id", "require_signatures", "maintainers"):
        if getattr(old, name) != getattr(new, name):
            yield f"changes `{name}`"


def _mutual(ref: str, conflict: Conflict, compared: dict[str, Comparison]) -> bool:
    return any(other.local == ref for other in compared[conflict.local].conflicts)


def _items(change: Change, index: NetworkIndex) -> Iterator[Item]:
    def reach(ref: Ref) -> int:
        evidence = index.evidence(ref.agent, change.before.lessons[ref][1].lesson.revision, 0.0)
        return sum(voter.holds for voter in evidence.voters)

    stones = change.after.tombstones
    moved = {stones[ref].renamed_to: ref for ref in change.retired if ref in stones}
    for ref, (_, new) in change.after.lessons.items():
        rule, was = redact(new.lesson.rule), moved.get(ref, ref)
        if was not in change.before.lessons:
            yield Item(ref, "added", rule, revision=new.lesson.revision)
            continue
        old = change.before.lessons[was][1].lesson
        if old.active and not new.lesson.active:
            yield Item(ref, "retired", rule, reach(was), redact(new.lesson.status))
        elif (old.revision, old.active) != (new.lesson.revision, new.lesson.active):
            note = redact(old.rule) if old.rule != new.lesson.rule else ""
            yield Item(ref, "changed", rule, reach(was), note, new.lesson.revision)
        elif was != ref:
            yield Item(ref, "renamed", rule, reach(was), was)
    for ref in change.retired:
        stone = stones.get(ref)
        if not (stone and stone.renamed_to in change.after.lessons):
            rule = redact(change.before.lessons[ref][1].lesson.rule)
            yield Item(ref, "retired", rule, reach(ref), str(stone or "no tombstone"))


def _unsupported(ref: Ref, new: Published, change: Change, index: NetworkIndex) -> Iterator[str]:
    """Of a lesson that was there already, only a claim that the change makes or raises."""
    revision, claimed = new.lesson.revision, new.metadata
    old = change.before.lessons[ref][1] if ref in change.before.lessons else None
    before = old.metadata if old and old.lesson.revision == revision else None
    votes = [*index.votes_on(ref.agent, revision).values()]
    votes += (
        it for some in change.after.records.values() for it in some if it.revision == revision
    )
    bold = band(claimed.confidence) in ("validated", "reliable")
    raised = not before or claimed.confidence > before.confidence
    if bold and raised and not any(vote.helped for vote in votes):
        yield f"a confidence of {claimed.confidence:g}"
    restated = not before or claimed.success_rate != before.success_rate
    if claimed.success_rate is not None and restated and not any(vote.shown for vote in votes):
        yield f"a success rate of {claimed.success_rate:g}"
    if claimed.adoption_count > index.evidence(ref.agent, revision, 0.0).adoption_count:
        yield f"an adoption count of {claimed.adoption_count}"
