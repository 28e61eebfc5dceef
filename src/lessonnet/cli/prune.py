"""`lessonnet prune`: archive the lessons that harm."""

import click

from lessonnet.cli import options
from lessonnet.cli.output import print_json, say


@click.command("prune", cls=options.Command)
@options.agent
@options.lessons
@options.dry_run
@options.as_json
def command(dry_run: bool, as_json: bool) -> None:
    """Archive the lessons that are shown to harm."""
    result = options.workspace().prune(dry_run=dry_run)
    if as_json:
        print_json(result)
        return
    verb = "Would archive" if dry_run else "Archived"
    for lesson in result.archived:
        say(f"{verb} {lesson.path}: {lesson.reason}")
    if not result.archived:
        say("No lesson is shown to harm.")
