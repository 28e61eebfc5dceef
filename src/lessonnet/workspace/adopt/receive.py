"""What a sync does to the adopted copies: renames, retirements, and the operator's policy."""

from dataclasses import dataclass, field

from lessonnet.errors import FormatError
from lessonnet.network.index import NetworkIndex
from lessonnet.trust.evidence import DISABLE_BELOW
from lessonnet.trust.judgement import trial_harm
from lessonnet.workspace.adopt.adopted_lessons import AdoptedLessons
from lessonnet.workspace.adopt.by_policy import adopt_by_policy
from lessonnet.workspace.adopt.copies import AdoptedCopy, DisableCause
from lessonnet.workspace.adopt.probation import end_probations, start_probations
from lessonnet.workspace.adopt.update import RETURNING, has_update, update
from lessonnet.workspace.results import Decision
from lessonnet.workspace.settings import NO_NETWORK

_KEEP = "`adopt --force` keeps it all the same"


@dataclass(frozen=True)
class Received:
    adopted: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    renamed: dict[str, str] = field(default_factory=dict)
    disabled: list[Decision] = field(default_factory=list)
    probation: list[str] = field(default_factory=list)
    kept: list[Decision] = field(default_factory=list)
    released: list[Decision] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def receive(holdings: AdoptedLessons) -> Received:
    kept, released = end_probations(holdings)
    result = Received(kept=kept, released=released)
    policy = holdings.settings.policy
    for copy in list(holdings.copies.values()):
        try:
            _tend(holdings, copy, result)
        except FormatError as error:
            result.warnings.append(f"{holdings.settings.relative(copy.path)}: {error}")
    for ref, fault in holdings.broken.items():
        result.warnings.append(f"the copy of {ref} gets no updates, as it cannot be read: {fault}")
    if refs := [
        ref
        for ref, copy in holdings.copies.items()
        if ref.agent in policy.follow and not policy.bans(ref) and copy.disabled_by != "evidence"
    ]:
        followed = update(holdings, refs, automatic=True)
        result.updated.extend(followed.updated)
        for held in followed.held:
            result.warnings.append(f"{held.ref} was not updated: {'; '.join(held.reasons)}")
    if policy.auto_adopt:
        had = set(holdings.copies)
        taken = adopt_by_policy(holdings)
        for name in taken.adopted:
            (result.updated if name in had else result.adopted).append(name)
        result.warnings.extend(taken.warnings)
    result.probation.extend(started := start_probations(holdings))
    result.adopted.extend(started)
    return result


def retirement_reason(index: NetworkIndex, copy: AdoptedCopy) -> str | None:
    """Why the author took a lesson back, if it did."""
    ref = index.successor(copy.ref, copy.revision)
    if entry := index.entry(ref):
        return None if entry.active else entry.status  # how a 1.0 client retires one
    return str(stone) if (stone := index.tombstone(ref)) else None


def is_absent(index: NetworkIndex, copy: AdoptedCopy) -> bool:
    ref = index.successor(copy.ref, copy.revision)
    return copy.source != NO_NETWORK and not (index.entry(ref) or index.tombstone(ref))


def _tend(holdings: AdoptedLessons, copy: AdoptedCopy, result: Received) -> None:
    index = holdings.index
    new = index.successor(copy.ref, copy.revision)
    free = new not in holdings.copies and new not in holdings.broken
    dropped = holdings.stances.dropped_elsewhere(copy.ref, copy.revision)
    if free and not dropped and not retirement_reason(index, copy):
        result.renamed[copy.ref] = new
        copy = holdings.move(copy, new)
    if not copy.lesson.active:
        if copy.disabled_by in RETURNING and has_update(holdings, copy):
            result.warnings.append(f"{copy.ref} is back in the network; `update` enables it")
    elif verdict := _against(holdings, copy):
        holdings.disable(copy, *verdict)
        result.disabled.append(Decision(copy.ref, [verdict[1]]))
    elif is_absent(index, copy) and not index.refusal(copy.ref):
        result.warnings.append(f"{copy.ref} is absent from the network, with no tombstone")


def _against(holdings: AdoptedLessons, copy: AdoptedCopy) -> tuple[DisableCause, str] | None:
    """Why an active copy should be disabled."""
    index = holdings.index
    if holdings.stances.dropped_elsewhere(copy.ref, copy.revision):
        return "dropped", f"this agent dropped it, on another machine or since a backup; {_KEEP}"
    if reason := index.config.revocation(copy.ref.agent, copy.revision):
        return "revoked", reason
    if reason := retirement_reason(index, copy):
        return "retired", f"its author retired it: {reason}"
    if (new := index.successor(copy.ref, copy.revision)) != copy.ref:
        return "retired", f"it was renamed to {new}, which has a copy already"
    mine = holdings.tally.vote_on(copy.ref, copy.revision)
    if copy.automatic and (reason := trial_harm(mine)):
        return "evidence", reason
    if (
        copy.automatic
        and (confidence := holdings.evidence_summary_of(copy).confidence) < DISABLE_BELOW
    ):
        return (
            "evidence",
            f"its confidence fell to {confidence:.4g}, below {DISABLE_BELOW}; {_KEEP}",
        )
    return None
