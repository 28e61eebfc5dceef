"""`lessonnet import`: review or adopt exported lessons."""

from pathlib import Path

import click

from lessonnet.cli import options, views
from lessonnet.errors import UsageError


@click.command("import", cls=options.Command)
@click.option("--lesson", type=click.Path(dir_okay=False), help="One exported lesson.")
@click.option("-s", "--source", type=options.FOLDER, help="A folder of exported lessons.")
@click.option("--review", is_flag=True, help="Check them, and change nothing.")
@click.option("--adopt", is_flag=True, help="Copy them into lessons/adopted/.")
@options.lessons_to_make
@options.force_adoption
@options.dry_run
@options.as_json
def command(
    lesson: str | None,
    source: Path | None,
    review: bool,
    adopt: bool,
    force: bool,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Review or adopt lessons from a folder, with no git."""
    if (lesson is None) == (source is None):
        raise UsageError("pass either --lesson PATH or --source DIR")
    if review == adopt:
        raise UsageError("pass either --review or --adopt")
    workspace = options.workspace()
    files = []
    if lesson is not None:
        files.append(options.existing_path("lesson", lesson, workspace.root))
    if review:
        views.reviews(workspace.review(*files, source=source), as_json=as_json)
    else:
        result = workspace.adopt(*files, source=source, force=force, dry_run=dry_run)
        views.adoption(result, as_json=as_json, dry_run=dry_run)
