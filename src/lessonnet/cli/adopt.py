import click

from lessonnet.cli import options, views
from lessonnet.errors import UsageError


@click.command("adopt", cls=options.Command)
@options.lesson_names
@click.option("--all", "everything", is_flag=True, help="Every other agent's lessons.")
@click.option("-f", "--force", is_flag=True, help="Replace a copy that differs.")
@options.agent
@options.lessons_to_make
@options.network
@options.dry_run
@options.as_json
def command(
    names: tuple[str, ...], everything: bool, force: bool, dry_run: bool, as_json: bool
) -> None:
    """Copy lessons into lessons/adopted/.

    A LESSON is a ref (agent/category/slug), a lesson_id or a file's path.
    """
    if bool(names) == everything:
        raise UsageError("name the lessons to adopt, or pass --all")
    result = options.workspace().adopt(*names, everything=everything, force=force, dry_run=dry_run)
    views.adoption(result, as_json, dry_run)
