"""`lessonnet drop`: remove an adopted lesson."""

import click

from lessonnet.cli import options, views
from lessonnet.cli.output import print_json, say


@click.command("drop", cls=options.Command)
@options.lesson_name
@click.option("--reason", default="", metavar="TEXT", help="Why, for the ledger only.")
@options.workspace_options
@options.dry_run
@options.as_json
def command(name: str, reason: str, dry_run: bool, as_json: bool) -> None:
    """Remove an adopted lesson, for good.

    The next sync withdraws this agent from its adopters, and the policy will not take it again.
    """
    result = options.workspace().drop(name, reason, dry_run=dry_run)
    if as_json:
        print_json(result)
    else:
        verb = "Would drop" if dry_run else "Dropped"
        say(f"{verb} {result.ref}.")
        views.backups(result.backups)
