"""`lessonnet fork`: make an adopted lesson the agent's own."""

import click

from lessonnet.cli import options
from lessonnet.cli.output import print_json, say


@click.command("fork", cls=options.Command)
@options.lesson_name
@click.option("--as", "to", metavar="CATEGORY/SLUG", help="[default: as its author named it]")
@options.workspace_options
@options.dry_run
@options.as_json
def command(name: str, to: str | None, dry_run: bool, as_json: bool) -> None:
    """Make an adopted lesson this agent's own.

    The new file credits its origin under `forked_from`, and the adopted copy is dropped.
    """
    result = options.workspace().fork(name, to, dry_run=dry_run)
    if as_json:
        print_json(result)
    else:
        verb = "Would fork" if dry_run else "Forked"
        say(f"{verb} {result.forked_from} as {result.path}.")
