"""`lessonnet review`: check lessons before adopting them."""

import click

from lessonnet.cli import options, views
from lessonnet.errors import UsageError


@click.command("review", cls=options.Command)
@options.lesson_names
@click.option("--all", "everything", is_flag=True, help="Every other agent's lessons.")
@click.option("--judge", is_flag=True, help="Ask the configured model about each overlap.")
@options.workspace_options
@options.as_json
def command(names: tuple[str, ...], everything: bool, judge: bool, as_json: bool) -> None:
    """Check lessons before adopting them.

    A LESSON is a ref (agent/category/slug), a lesson_id or a file's path.
    """
    if (names and everything) or not (names or everything):
        raise UsageError("name the lessons to review, or pass --all")
    workspace = options.workspace()
    found = workspace.review(*names, everything=everything, judge=judge)
    if everything:
        views.problems(workspace.problems())
    views.reviews(found, as_json=as_json)
