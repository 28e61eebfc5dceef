"""A simulated fleet. Every judgement is lessonnet's own; git, files and text are left out."""

import random
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from lessonnet.protocol.names import Ref
from lessonnet.protocol.network_config import NetworkConfig
from lessonnet.protocol.records import Stance, Vote
from lessonnet.trust.evidence import Evidence, weigh_evidence
from lessonnet.trust.judgement import (
    end_of_probation,
    evidence_of_harm,
    is_worth_trying,
    reason_to_disable,
    trial_harm,
)
from lessonnet.trust.policy import Policy

WITHHELD, WITHHELD_ON_PROBATION = 0.1, 0.5
YOUNG = 15
"""A trial with fewer voters is weighed after every sync, as one voter may tip it; others daily."""


@dataclass(eq=False)
class Lesson:
    """One revision, and what the network has on record of it."""

    ref: Ref
    revision: str
    situation: int
    effect: float
    """The truth, which no agent sees: what it adds to the chance of success."""
    claim: float
    policy: Policy
    votes: dict[str, Vote] = field(default_factory=dict)
    evidence: Evidence = field(init=False)
    holders: int = field(init=False)
    passes: bool = field(init=False)
    stale: bool = field(init=False)

    def __post_init__(self) -> None:
        self.reweigh()

    def record(self, agent: str, vote: Vote) -> None:
        if self.votes.get(agent) is not vote:
            self.votes[agent], self.stale = vote, True
            if self.evidence.lift.voters < YOUNG:
                self.reweigh()

    def reweigh(self) -> None:
        self.evidence = found = weigh_evidence(
            self.claim, self.ref.agent, self.votes, NetworkConfig()
        )
        self.holders = sum(voter.holds for voter in found.voters)
        self.passes = not self.policy.thresholds(found.confidence, found.adoption_count)[1]
        self.stale = False


@dataclass
class Copy:
    lesson: Lesson
    on_probation: bool
    last_used: int
    active: bool = True
    silenced: bool = False


class Agent:
    def __init__(self, name: str, policy: Policy, draw: random.Random) -> None:
        self.name = name
        self.copies: dict[Ref, Copy] = {}
        self.adoptions: list[Lesson] = []
        """Outside probation: taken by the thresholds, or kept when a probation ended."""
        self._votes: dict[Lesson, Vote] = {}
        self._policy, self._draw = policy, draw

    def recall(self, situation: int) -> dict[Lesson, bool]:
        """The lessons that match, and whether each is shown."""
        return {
            it.lesson: self._draw.random()
            >= (WITHHELD_ON_PROBATION if it.on_probation else WITHHELD)
            for it in self.copies.values()
            if it.lesson.situation == situation and it.active and not it.silenced
        }

    def outcome(self, matched: dict[Lesson, bool], success: bool, day: int) -> None:
        for lesson, shown in matched.items():
            old, copy = self._votes[lesson], self.copies[lesson.ref]
            self._votes[lesson] = Vote(
                old.ref,
                old.revision,
                old.stance,
                shown=old.shown + shown,
                shown_successes=old.shown_successes + (shown and success),
                withheld=old.withheld + (not shown),
                withheld_successes=old.withheld_successes + (not shown and success),
            )
            copy.last_used, copy.silenced = day, self._finds_harm(lesson)

    def sync(self, listed: Iterable[Lesson], day: int) -> None:
        """In the order of `workspace.adopt.receive`."""
        self._publish()
        self._end_probations(day)
        self._check_copies()
        self._adopt(listed, day)
        self._start_probations(listed, day)
        self._publish()

    def holds(self, lesson: Lesson) -> bool:
        return lesson in self._votes and self._votes[lesson].holds

    def _finds_harm(self, lesson: Lesson) -> bool:
        mine, evidence = self._votes[lesson], lesson.evidence
        if not evidence.disputed:  # with no voter against it, `harm` comes to this, and is slower
            return bool(trial_harm(mine))
        others = replace(evidence, voters=[it for it in evidence.voters if it.voter != self.name])
        on_probation = self.copies[lesson.ref].on_probation
        return bool(
            evidence_of_harm(lesson.claim, others, mine, adopted=True, on_probation=on_probation)
        )

    def _publish(self) -> None:
        for lesson, vote in self._votes.items():
            lesson.record(self.name, vote)

    def _end_probations(self, day: int) -> None:
        for copy in [it for it in self.copies.values() if it.on_probation]:
            lesson, idle = copy.lesson, day - copy.last_used
            match end_of_probation(self._policy, lesson.evidence, self._votes[lesson], idle):
                case "keep", _:
                    copy.on_probation = False
                    self.adoptions.append(lesson)
                case "release", _:
                    del self.copies[lesson.ref]
                    self._take_stance(lesson, "released")

    def _check_copies(self) -> None:
        """Disable the copies that the evidence is against, and enable them when it no longer is."""
        for copy in self.copies.values():
            lesson, mine = copy.lesson, self._votes[copy.lesson]
            copy.silenced = self._finds_harm(lesson)
            has_grounds = trial_harm(mine) or reason_to_disable(
                lesson.evidence, mine, on_probation=copy.on_probation
            )
            if copy.active and has_grounds:
                copy.active = False
                self._take_stance(lesson, "released")
            elif not (copy.active or has_grounds or copy.silenced):
                copy.active = True
                self._take_stance(lesson, "automatic")

    def _adopt(self, listed: Iterable[Lesson], day: int) -> None:
        passing = [it for it in listed if it.passes and not self._is_barred(it)]
        passing.sort(key=lambda it: (-it.evidence.confidence, -it.evidence.adoption_count, it.ref))
        for lesson in passing[: self._policy.max_per_run]:
            if old := self.copies.get(lesson.ref):
                self._take_stance(old.lesson, "released")
            self._install(lesson, day, on_probation=False)
            self.adoptions.append(lesson)

    def _start_probations(self, listed: Iterable[Lesson], day: int) -> None:
        room = self._policy.explore - sum(it.on_probation for it in self.copies.values())
        if room <= 0:
            return
        untested = [
            it
            for it in listed
            if it.ref not in self.copies and it not in self._votes and is_worth_trying(it.evidence)
        ]
        untested.sort(key=lambda it: (-it.holders, -it.evidence.trial_confidence, it.revision))
        for lesson in untested[:room]:
            self._install(lesson, day, on_probation=True)

    def _is_barred(self, lesson: Lesson) -> bool:
        if (copy := self.copies.get(lesson.ref)) and copy.lesson is lesson:
            return True
        return lesson in self._votes and bool(trial_harm(self._votes[lesson]))

    def _install(self, lesson: Lesson, day: int, *, on_probation: bool) -> None:
        self.copies[lesson.ref] = Copy(lesson, on_probation, last_used=day)
        self._take_stance(lesson, "automatic")

    def _take_stance(self, lesson: Lesson, stance: Stance) -> None:
        vote = self._votes.get(lesson, Vote(lesson.ref, lesson.revision))
        self._votes[lesson] = replace(vote, stance=stance)
