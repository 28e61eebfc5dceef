"""Given the same records, a simulated agent decides as a real one does with git and files."""

import random
from itertools import pairwise

import simulation_fleet

from lessonnet.protocol.names import Ref
from lessonnet.protocol.records import Vote, dump_record
from lessonnet.trust.policy import Policy
from support.lessons import lesson

POLICY = Policy(auto_adopt=True, explore=4)
LESSONS = 12
VOTERS = [f"voter-{number}" for number in range(14)]
DAYS = 12


def opinion(draw, revision):
    """One voter's report on a revision, for or against, by feedback or by a trial."""
    is_for = draw.random() < 0.5
    if draw.random() < 0.6:
        counts = {"helped" if is_for else "harmed": draw.choice([1, 5])}
    else:
        counts = {"shown": 200, "withheld": 200, "withheld_successes": 100}
        counts["shown_successes"] = 160 if is_for else 40
    return Vote(
        revision.ref, revision.revision, "adopted", "2025-01-01T00:00:00.000000+00:00", **counts
    )


def state(*, active, on_probation):
    if not active:
        return "disabled"
    return "on probation" if on_probation else "adopted"


def test_a_simulated_agent_holds_what_a_real_one_holds(alice, bob, hub):
    draw = random.Random(0)
    claims = {Ref(f"alice/ops/x{n}"): draw.choice([0.4, 0.6, 0.9]) for n in range(LESSONS)}
    for number, (ref, claim) in enumerate(claims.items()):
        alice.write(f"ops/x{number}.md", lesson(ref, extra=f"confidence: {claim}\n"))
    alice.sync()
    listed = [
        simulation_fleet.Lesson(ref, alice.show(ref)["revision"], 0, 0, claim, POLICY)
        for ref, claim in claims.items()
    ]
    simulated = simulation_fleet.Agent("bob", POLICY, draw)
    bob.configure(f"[policy]\nauto_adopt = true\nexplore = {POLICY.explore}")

    records = {voter: {} for voter in VOTERS}
    histories = {ref: [] for ref in claims}
    for day in range(DAYS):
        for revision in listed:
            vote = opinion(draw, revision)
            for voter in draw.sample(VOTERS, draw.choice([0, 1, 5, 7, 14])):
                records[voter][revision.ref] = vote
                revision.record(voter, vote)
            revision.reweigh()
        hub.commit(
            {
                f"agents/{voter}/_meta/records/a.json": dump_record(votes.values())
                for voter, votes in records.items()
            }
        )
        assert bob.sync()["problems"] == []
        simulated.sync(listed, day)

        real = {
            copy["ref"]: state(active=not copy["disabled"], on_probation=copy["probation"])
            for copy in bob.json("status")["adopted"]
        }
        assert real == {
            ref: state(active=copy.active, on_probation=copy.on_probation)
            for ref, copy in simulated.copies.items()
        }
        for ref, history in histories.items():
            history.append(real.get(ref, "absent"))

    changes = {pair for history in histories.values() for pair in pairwise(history)}
    assert changes >= {
        ("absent", "adopted"),
        ("absent", "on probation"),
        ("on probation", "adopted"),
        ("on probation", "absent"),
        ("adopted", "disabled"),
        ("disabled", "adopted"),
    }
