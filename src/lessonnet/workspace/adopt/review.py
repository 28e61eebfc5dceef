"""Judging candidates before they are adopted."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field

from lessonnet.protocol.names import Ref
from lessonnet.protocol.network_config import NetworkConfig
from lessonnet.trust.bands import Band, band
from lessonnet.trust.comparison import Comparison, Conflict
from lessonnet.trust.hidden import find_hidden
from lessonnet.trust.judgement import trial_harm
from lessonnet.trust.screen import screen
from lessonnet.trust.secrets import find_secrets
from lessonnet.trust.weaknesses import weaknesses
from lessonnet.workspace.adopt.adopted_lessons import AdoptedLessons
from lessonnet.workspace.adopt.candidates import Candidate, Unreadable
from lessonnet.workspace.adopt.library import Library
from lessonnet.workspace.settings import DEFAULT_NETWORK

ALL_CLEAR = "it has no conflict, and the screen flags nothing"


@dataclass(frozen=True)
class Review:
    ref: str
    valid: bool
    """Whether it can be adopted at all. `force` does not change that."""
    reasons: list[str]
    """Why the policy would adopt it, or why not."""
    auto_adopt: bool = False
    conflicts: list[Conflict] = field(default_factory=list)
    nearest: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)
    """What the screen holds for a person. They are among the warnings too."""
    warnings: list[str] = field(default_factory=list)
    title: str = ""
    rule: str = ""
    adopted: bool = False
    revision: str | None = None
    confidence: float | None = None
    band: Band | None = None
    claimed_confidence: float | None = None
    adoption_count: int = 0
    disputed: bool = False
    network: str = DEFAULT_NETWORK


class Reviewer:
    def __init__(self, holdings: AdoptedLessons) -> None:
        self.holdings = holdings
        self.library = Library(holdings)
        self._dropped = {
            holdings.index.successor(vote.ref, vote.revision)
            for vote in holdings.stances.all_dropped()
        }
        self._held = holdings.stances.all_held_here()

    def review(self, candidates: Sequence[Candidate | Unreadable]) -> list[Review]:
        return list(self.one_by_one(candidates))

    def one_by_one(self, candidates: Sequence[Candidate | Unreadable]) -> Iterator[Review]:
        """Each is set beside the whole batch, but only when it is asked for."""
        defects = [_defects(candidate, self.holdings.index.config) for candidate in candidates]
        batch = {
            number: (it.path or self.library.path_of(it.ref), it.published.lesson)
            for number, it in enumerate(candidates)
            if isinstance(it, Candidate) and not defects[number]
        }
        comparisons = self.library.compare([*batch.values()])
        taken: set[str] = set()
        for number, it in enumerate(candidates):
            if isinstance(it, Unreadable):
                yield Review(it.ref, valid=False, reasons=defects[number])
                continue
            compared = next(comparisons) if number in batch else Comparison([], [])
            review = self._review(it, defects[number], compared, taken)
            if review.auto_adopt:
                taken.add(batch[number][0])
            yield review

    def bars(self, ref: Ref, revision: str) -> list[str]:
        """What keeps the policy from a lesson, whatever its text and its evidence."""
        holdings = self.holdings
        copy = holdings.copies.get(ref)
        checks = {
            "it is this agent's own lesson": ref.agent == holdings.settings.member,
            "it is already adopted": copy is not None and copy.revision == revision,
            "its copy here cannot be read": ref in holdings.broken,
            "this agent dropped it": ref in self._dropped and not (copy and copy.lesson.active),
            "its copy is missing from this workspace": not copy and ref in self._held,
            "this agent's trial shows harm": trial_harm(holdings.tally.vote_on(ref, revision)),
            "the benchmark rejected it": holdings.tally.proof(revision) not in (None, "kept"),
            "its copy was disabled by hand": copy is not None
            and not (copy.lesson.active or copy.disabled_by),
        }
        bans = holdings.settings.policy.bans(ref)
        return [reason for reason, applies in checks.items() if applies] + bans

    def _review(
        self, candidate: Candidate, defects: list[str], compared: Comparison, taken: set[str]
    ) -> Review:
        ref, lesson = candidate.ref, candidate.published.lesson
        entry = self.holdings.index.entry(ref)
        claim = candidate.published.metadata.confidence
        confidence, adopters, disputed = self.holdings.index.evidence_summary(
            ref, lesson.revision, claim
        )
        met, unmet = self.holdings.settings.policy.thresholds(confidence, adopters)
        flags = [str(flag) for flag in screen(lesson)]
        secrets = [str(secret) for secret in find_secrets(lesson.text)[:10]]
        against = [*defects, *flags, *binding(compared.conflicts, taken)]
        against += [*self.bars(ref, lesson.revision), *unmet]
        if not against and (entry is None or entry.revision != lesson.revision):
            against = ["it is not the network's current revision"]
        return Review(
            ref=ref,
            valid=not defects,
            reasons=against or [*met, ALL_CLEAR],
            auto_adopt=not against,
            conflicts=compared.conflicts,
            nearest=compared.nearest,
            flags=flags,
            warnings=[*flags, *(it.message for it in weaknesses(lesson, ref.slug, {})), *secrets],
            title=lesson.title,
            rule=lesson.rule,
            adopted=ref in self.holdings.copies,
            revision=lesson.revision,
            confidence=confidence,
            band=band(confidence),
            claimed_confidence=claim,
            adoption_count=adopters,
            disputed=disputed,
            network=candidate.source,
        )


def binding(conflicts: Sequence[Conflict], taken: Collection[str]) -> list[str]:
    """The conflicts that hold a lesson. Of a batch's duplicates, the first to be taken is free."""
    return [
        str(conflict)
        for conflict in conflicts
        if not (conflict.in_batch and conflict.kind == "duplicate") or conflict.local in taken
    ]


def _defects(candidate: Candidate | Unreadable, charter: NetworkConfig) -> list[str]:
    if isinstance(candidate, Unreadable):
        return [candidate.reason]
    lesson = candidate.published.lesson
    if reason := charter.revocation(candidate.ref.agent, lesson.revision):
        return [reason]
    inactive = [] if lesson.active else [f"its status is {lesson.status}"]
    return inactive + [f"blocked at {hidden}" for hidden in find_hidden(lesson)]
