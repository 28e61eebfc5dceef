"""`lessonnet search`: search the networks' lessons."""

import click

from lessonnet.cli import options, views


@click.command("search", cls=options.Command)
@click.argument("words", metavar="TEXT", nargs=-1, required=True)
@options.filters
@click.option(
    "--limit", type=click.IntRange(1), default=20, help="At most this many.  [default: 20]"
)
@options.lessons
@options.network
@options.as_json
def command(
    words: tuple[str, ...], agent: str | None, category: str | None, limit: int, as_json: bool
) -> None:
    """Search the network's lessons, best match first."""
    text = " ".join(words)
    found = options.workspace().search(text, agent=agent, category=category, limit=limit)
    views.listings(found, as_json=as_json, if_none="No lesson matches.")
