"""What a sync does to the adopted copies: renames, retirements, and the operator's policy."""

from dataclasses import dataclass, field

from lessonnet.errors import FormatError
from lessonnet.network.index import Index
from lessonnet.trust.evidence import DISABLE_BELOW, Evidence
from lessonnet.workspace.adopt import Decision
from lessonnet.workspace.automatic import adopt_by_policy
from lessonnet.workspace.copies import Copy
from lessonnet.workspace.holdings import Holdings
from lessonnet.workspace.settings import NO_NETWORK
from lessonnet.workspace.update import update


@dataclass(frozen=True)
class Received:
    adopted: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    renamed: dict[str, str] = field(default_factory=dict)
    disabled: list[Decision] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def receive(holdings: Holdings) -> Received:
    result = Received()
    policy = holdings.settings.policy
    for copy in list(holdings.copies.values()):
        try:
            _tend(holdings, copy, result)
        except FormatError as error:
            result.warnings.append(f"{holdings.settings.relative(copy.path)}: {error}")
    for ref, fault in holdings.broken.items():
        result.warnings.append(f"the copy of {ref} gets no updates, as it cannot be read: {fault}")
    if refs := [ref for ref in holdings.copies if ref.agent in policy.follow]:
        followed = update(holdings, [ref for ref in refs if not policy.bans(ref)], automatic=True)
        result.updated.extend(followed.updated)
        for held in followed.held:
            result.warnings.append(f"{held.ref} was not updated: {'; '.join(held.reasons)}")
    if policy.auto_adopt:
        had = set(holdings.copies)
        taken = adopt_by_policy(holdings)
        for name in taken.adopted:
            (result.updated if name in had else result.adopted).append(name)
        result.warnings.extend(taken.warnings)
    return result


def retirement(index: Index, copy: Copy) -> str | None:
    """Why the author took a lesson back, if it did."""
    ref = index.successor(copy.ref)
    if entry := index.entry(ref):
        return None if entry.active else entry.status  # how a 1.0 client retires one
    return str(stone) if (stone := index.tombstone(ref)) else None


def is_absent(index: Index, copy: Copy) -> bool:
    ref = index.successor(copy.ref)
    return copy.source != NO_NETWORK and not (index.entry(ref) or index.tombstone(ref))


def evidence_of(index: Index, copy: Copy) -> Evidence:
    """For the revision that was adopted, which may no longer be the network's."""
    entry = index.entry(index.successor(copy.ref))
    claim = entry.claim if entry and entry.revision == copy.revision else copy.claim
    return index.evidence(copy.ref.agent, copy.revision, claim)


def _tend(holdings: Holdings, copy: Copy, result: Received) -> None:
    index = holdings.index
    new = index.successor(copy.ref)
    reason = retirement(index, copy)
    if new != copy.ref and not reason:
        if new in holdings.copies or new in holdings.broken:
            reason = f"renamed to {new}, which has a copy already"
        else:
            result.renamed[copy.ref] = new
            copy = holdings.move(copy, new)
    if not copy.lesson.active:
        return
    if reason:
        reason = f"its author retired it: {reason}"
        holdings.disable(copy, "retired", reason)
    elif copy.automatic and (confidence := evidence_of(index, copy).confidence) < DISABLE_BELOW:
        reason = f"its confidence fell to {confidence:.4g}, below {DISABLE_BELOW}"
        holdings.disable(copy, "evidence", reason)
    elif is_absent(index, copy):
        result.warnings.append(f"{copy.ref} is absent from the network, with no tombstone")
    if reason:
        result.disabled.append(Decision(copy.ref, [reason]))
