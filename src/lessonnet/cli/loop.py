"""`lessonnet loop`: improve the lessons against a benchmark, one edit at a time."""

from typing import TYPE_CHECKING, Any

import click

from lessonnet.cli import options
from lessonnet.cli.output import print_json, say

if TYPE_CHECKING:
    from lessonnet.learn.loop import Cycle


@click.command("loop", cls=options.Command)
@options.benchmark
@click.option("--editable", multiple=True, metavar="FILE", help="It may edit this too. Repeatable.")
@click.option("--watch", is_flag=True, help="Stay up, and wake on a timer or a new commit.")
@click.option(
    "--interval", type=click.FloatRange(0, min_open=True), metavar="SECONDS", help="[default: 3600]"
)
@options.as_json
def command(watch: bool, editable: tuple[str, ...], as_json: bool, **overrides: Any) -> None:
    """Try one edit for the worst cases, on a branch of its own."""
    workspace = options.workspace()
    overrides["editable"] = editable or None  # None leaves the setting as it is
    cycles = workspace.watch(**overrides) if watch else [workspace.loop(**overrides)]
    for cycle in cycles:
        if as_json:
            print_json(cycle)
        else:
            _print_cycle(cycle)


def _print_cycle(cycle: "Cycle") -> None:
    kept = cycle.result == "kept"
    say(f"{cycle.result.capitalize()}: {cycle.reason}.", "green" if kept else None)
    if cycle.summary:
        say(f"  {cycle.summary}")
    if kept:
        gain = "unknown" if cycle.held_out_gain is None else f"{cycle.held_out_gain:+.2f}"
        say(f"  The gain on held-out cases is {gain}. Review and merge {cycle.branch}.")
