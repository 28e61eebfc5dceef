"""How often the guard keeps a lesson, on 20 cases of which each comes out wrong one time in ten."""

import random

import click

from lessonnet.trust import proof

CASES, FAILING, NOISE = 20, 8, 0.1
KINDS = {"fixes four cases": (4, 0), "useless": (0, 0), "fixes four and breaks one": (4, 1)}


def is_kept(fixes: int, breaks: int, draw: random.Random) -> bool:
    without = [case >= FAILING for case in range(CASES)]
    with_it = [case < fixes or FAILING <= case < CASES - breaks for case in range(CASES)]

    def runs(truth: list[bool]) -> list[proof.Scores]:
        return [
            {
                (str(case), proof.SCORE): float(passes != (draw.random() < NOISE))
                for case, passes in enumerate(truth)
            }
            for _ in range(proof.REPEATS)
        ]

    return proof.decide(runs(without), runs(with_it)).kept


def shares_kept(lessons: int) -> dict[str, float]:
    draw = random.Random(0)
    return {
        kind: sum(is_kept(*it, draw) for _ in range(lessons)) / lessons
        for kind, it in KINDS.items()
    }


if __name__ == "__main__":
    for kind, share in shares_kept(2000).items():
        click.echo(f"{kind:28}{share:.1%}")
