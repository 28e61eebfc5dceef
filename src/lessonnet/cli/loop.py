from typing import Any

import click

from lessonnet.cli import options
from lessonnet.cli.output import print_json, say


@click.command("loop", cls=options.Command)
@options.benchmark
@click.option("--editable", multiple=True, metavar="FILE", help="It may edit this too. Repeatable.")
@click.option("--watch", is_flag=True, help="Stay up, and wake on a timer or a new commit.")
@click.option(
    "--interval", type=click.FloatRange(0, min_open=True), metavar="SECONDS", help="[default: 3600]"
)
@options.as_json
def command(watch: bool, editable: tuple[str, ...], as_json: bool, **terms: Any) -> None:
    """Try one edit for the worst cases, on a branch of its own."""
    workspace, terms["editable"] = options.workspace(), editable or None
    for cycle in workspace.watch(**terms) if watch else [workspace.loop(**terms)]:
        if as_json:
            print_json(cycle)
            continue
        say(
            f"{cycle.result.capitalize()}: {cycle.reason}.",
            "green" if cycle.result == "kept" else None,
        )
        if cycle.summary:
            say(f"  {cycle.summary}")
        if cycle.result == "kept":
            real = "unknown" if cycle.held_out_gain is None else f"{cycle.held_out_gain:+.2f}"
            say(f"  The gain on held-out cases is {real}. Review and merge {cycle.branch}.")
