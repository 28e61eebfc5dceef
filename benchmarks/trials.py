"""A seeded simulation of trials, in which lessons fire mostly on hard tasks."""

import random
from dataclasses import dataclass
from statistics import mean

import click

from lessonnet.protocol.names import Ref
from lessonnet.protocol.records import Vote
from lessonnet.trust.lift import Lift, lift_of

VOTERS = 8
WITHHELD = 0.1
HARD_SHARE = 0.3
FIRES = {"hard": 0.8, "easy": 0.05}
SUCCEEDS = {"hard": 0.3, "easy": 0.85}
LOOK_EVERY = 100


@dataclass(frozen=True)
class Trial:
    rate_when_shown: float
    rate_otherwise: float
    lift: Lift
    ever_helpful: bool
    """At any look, of which there is one every hundred runs."""


def simulate(effect: float, runs: int, seed: int) -> Trial:
    draw = random.Random(seed)
    skills = [draw.uniform(-0.1, 0.1) for _ in range(VOTERS)]
    counts = [[0, 0, 0, 0] for _ in skills]
    results: dict[bool, list[bool]] = {True: [], False: []}
    lifts = []
    for run in range(1, runs + 1):
        voter, task = draw.randrange(VOTERS), "hard" if draw.random() < HARD_SHARE else "easy"
        fires = draw.random() < FIRES[task]
        shown = fires and draw.random() >= WITHHELD
        success = draw.random() < SUCCEEDS[task] + skills[voter] + effect * shown
        results[shown].append(success)
        if fires:
            counts[voter][0 if shown else 2] += 1
            counts[voter][1 if shown else 3] += success
        if run % LOOK_EVERY == 0:
            lifts.append(
                lift_of(Vote(Ref("a/b/c"), "", None, "", 0, 0, a, b, c, d) for a, b, c, d in counts)
            )
    helpful = any(lift.verdict == "helps" for lift in lifts)
    return Trial(mean(results[True]), mean(results[False]), lifts[-1], helpful)


@click.command()
@click.option("--lessons", default=400, help="How many of each kind.")
@click.option("--runs", default=10_000, help="The fleet's runs for each.")
def main(lessons: int, runs: int) -> None:
    click.echo("true effect  rate shown  rate otherwise    lift  ever called helpful")
    for effect in (0.2, 0.0, -0.2):
        trials = [simulate(effect, runs, seed) for seed in range(lessons)]
        click.echo(
            f"{effect:+11.2f}{mean(it.rate_when_shown for it in trials):12.2f}"
            f"{mean(it.rate_otherwise for it in trials):16.2f}"
            f"{mean(it.lift.lift or 0 for it in trials):+8.2f}"
            f"{mean(it.ever_helpful for it in trials):21.1%}"
        )


if __name__ == "__main__":
    main()
