from dataclasses import replace

import pytest
from simulation import CLAIMS, EVERYTHING, LESSONNET, POLICY, Simulation, World

from lessonnet.protocol.records import Vote
from lessonnet.trust.lift import lift_of

SMALL = World(
    agents=40, days=40, situations=3, helpful=3, useless=2, harmful=2, edited=1, lies_on=(0,)
)


def trial(runs, with_it, without):
    return Vote(
        "a/b/c", "", None, "", 0, 0, runs, round(runs * with_it), runs, round(runs * without)
    )


def test_the_fleet_takes_what_helps_and_not_what_five_liars_or_an_edit_offer():
    result = Simulation(SMALL, seed=0).run()
    assert (len(result.edits), result.harmful) == (1, 0)
    assert result.gain(LESSONNET, SMALL.days) > 0.8
    assert max(result.gain(rival, SMALL.days) for rival in (CLAIMS, EVERYTHING)) < 0.8


def test_ten_liars_get_in_and_honest_evidence_expels_their_lesson():
    result = Simulation(replace(SMALL, liars=10), seed=0).run()
    assert result.harmful == SMALL.agents
    assert result.expelled_after != [None]


@pytest.mark.parametrize("has_runs", [True, False])
def test_five_down_voters_do_not_stop_adoption(has_runs):
    result = Simulation(replace(SMALL, smear=True, smear_has_runs=has_runs), seed=0).run()
    assert result.gain(LESSONNET, SMALL.days) >= 0.5


def test_five_persistent_liars_get_nothing_adopted():
    world = replace(SMALL, lies_on=tuple(range(3, 35, 2)), forged_lift=1.0)
    result = Simulation(world, seed=0).run()
    assert result.adoptions
    assert result.harmful == 0


def test_nothing_spreads_unless_someone_goes_first():
    world = replace(SMALL, days=3, policy=replace(POLICY, explore=0))
    assert Simulation(world, seed=0).run().adoptions == []


def test_a_seed_fixes_the_result():
    first, again, other = (Simulation(replace(SMALL, days=2), seed).run() for seed in (1, 1, 2))
    assert first.success == again.success != other.success


def test_five_forged_trials_do_not_borrow_the_vote_of_an_agent_that_has_just_begun():
    assert not lift_of([trial(1000, 1, 0)] * 5 + [trial(1, 1, 0)]).robust


@pytest.mark.parametrize("claimed_runs", [50, 200, 10**6])
def test_a_forged_result_cannot_cancel_an_honest_majority(claimed_runs):
    lift = lift_of([trial(claimed_runs, 1, 0)] * 10 + [trial(200, 0.2, 0.4)] * 30)
    assert (lift.verdict, lift.robust) == ("harms", True)
