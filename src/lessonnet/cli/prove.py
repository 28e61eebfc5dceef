import sys
from typing import Any

import click

from lessonnet.cli import options
from lessonnet.cli.output import print_json, say, table


@click.command("prove", cls=options.Command)
@options.lesson_name
@options.benchmark
@click.option("-f", "--force", is_flag=True, help="Run it though the screen flags the lesson.")
@options.agent
@options.lessons
@options.as_json
def command(name: str, as_json: bool, **terms: Any) -> None:
    """Keep a lesson only if a benchmark shows that it helps.

    Exits 0 if it is kept, and 1 if it is rejected. A draft that is kept becomes active.
    """
    proof = options.workspace().prove(name, **terms)
    if as_json:
        print_json(proof)
    else:
        if moved := [it for it in proof.cases if it.before != it.after]:
            rows = ((it.case, it.metric, f"{it.before:g}", f"{it.after:g}") for it in moved)
            table(("case", "metric", "without", "with"), rows)
        if proof.noisy:
            say(f"The benchmark is noisy, so these are means of {proof.repeats} paired repeats.")
        say(
            f"{'Kept' if proof.kept else 'Rejected'}: {proof.reason}.",
            "green" if proof.kept else "red",
        )
    if not proof.kept:
        sys.exit(1)
