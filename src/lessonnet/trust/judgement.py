"""What one agent makes of a lesson that it has, from its own runs and the other voters' records."""

from typing import Literal

from lessonnet.protocol.records import Vote
from lessonnet.trust.evidence import DISABLE_BELOW, Evidence, confidence, weighed
from lessonnet.trust.lift import lift_of
from lessonnet.trust.policy import Policy

PROBATION_RUNS = 400
PROBATION_IDLE_DAYS = 30
WORTHWHILE_LIFT = 0.1


def own_confidence(claim: float, others: Evidence, mine: Vote) -> float:
    """The network's formula, with this agent as a voter even on its own lesson."""
    verdict = others.lift.verdict if others.lift.robust else lift_of([mine]).verdict
    helped, harmed = weighed(mine, verdict)
    return confidence(
        claim,
        helped + sum(voter.weighed_helped for voter in others.voters),
        harmed + sum(voter.weighed_harmed for voter in others.voters),
    )


def trial_harm(mine: Vote) -> str | None:
    lift = lift_of([mine])
    if lift.verdict != "harms":
        return None
    return f"this agent's trial shows harm: a lift of {lift.lift:+.2f}"


def evidence_of_harm(claim: float, others: Evidence, mine: Vote, *, adopted: bool) -> str | None:
    """Why a lesson is not to be recalled. No single stranger can silence one."""
    if reason := trial_harm(mine):
        return reason
    value = own_confidence(claim, others, mine)
    if (excess := mine.harmed - mine.helped) >= (2 if value < DISABLE_BELOW else 3):
        return f"this agent found it harmful {excess} times more often than helpful"
    against = sum(voter.weighed_harmed > voter.weighed_helped for voter in others.voters)
    fleet = others.lift.verdict == "harms" and others.lift.robust
    if (adopted or fleet) and value < DISABLE_BELOW and against + (excess > 0) >= 2:
        return f"several voters found it harmful, and its confidence is {value:.2f}"
    return None


def is_worth_trying(evidence: Evidence) -> bool:
    lift = evidence.lift
    futile = (
        lift.verdict != "helps"
        and lift.voters >= 3
        and lift.high is not None
        and lift.high < WORTHWHILE_LIFT
    )
    return evidence.confidence >= DISABLE_BELOW and not futile


def end_of_probation(
    policy: Policy, evidence: Evidence, mine: Vote, idle_days: float
) -> tuple[Literal["keep", "release"], str] | None:
    """None while the trial should go on."""
    if reason := trial_harm(mine):
        return "release", reason
    if lift_of([mine]).verdict == "helps":
        return "keep", "this agent's trial shows that it helps"
    if not is_worth_trying(evidence):
        return "release", "the fleet's evidence is against it"
    lift = evidence.lift
    # Voters too few to have a lesson adopted are too few to have it kept.
    if lift.verdict == "helps" and lift.robust and lift.voters > policy.adopters_above:
        return "keep", "the fleet's trials show that it helps"
    met, unmet = policy.thresholds(evidence.confidence, evidence.adoption_count)
    if not unmet:
        return "keep", " and ".join(met)
    if mine.shown + mine.withheld >= PROBATION_RUNS:
        return "release", f"{PROBATION_RUNS} runs have not shown that it helps"
    if idle_days >= PROBATION_IDLE_DAYS:
        return "release", f"no run has had use for it in {PROBATION_IDLE_DAYS} days"
    return None
