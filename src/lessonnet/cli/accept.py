"""`lessonnet accept`: make drafts active."""

import click

from lessonnet.cli import options
from lessonnet.cli.output import print_json, say


@click.command("accept", cls=options.Command)
@click.argument("drafts", metavar="LESSON...", nargs=-1, required=True)
@options.agent
@options.lessons
@options.as_json
def command(drafts: tuple[str, ...], as_json: bool) -> None:
    """Make drafts active, without a benchmark."""
    paths = options.workspace().accept(*drafts)
    if as_json:
        print_json({"accepted": paths})
        return
    is_published = options.network_settings()[0].share_all
    publisher = "The next sync" if is_published else "`lessonnet share`"
    for path in paths:
        say(f"{path} is active. {publisher} publishes it.")
