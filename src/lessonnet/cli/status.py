import click

from lessonnet.cli import options, views
from lessonnet.cli.output import count, print_json, say


@click.command("status", cls=options.Command)
@options.agent
@options.lessons
@options.network
@options.as_json
def command(as_json: bool) -> None:
    """Say what is published, pending and adopted."""
    status = options.workspace().status()
    if as_json:
        print_json(status)
        return
    size = f"{count(status.network_lessons, 'lesson')} from {count(status.network_agents, 'agent')}"
    say(f"agent      {status.agent or 'not named; run `lessonnet init --agent NAME`'}")
    say(f"workspace  {status.workspace}")
    say(f"network    {status.network} ({size if status.fetched else 'not reached yet'})")
    say(f"published  {count(status.unchanged, 'lesson')} up to date")
    say(f"adopted    {count(len(status.adopted), 'lesson')}")
    views.refs("The next sync will publish", status.to_publish, "green")
    views.refs("The next sync will retire", status.to_retire, "yellow")
    views.refs("No file here (`sync --overwrite REF` retires one) for", status.elsewhere)
    views.refs("Edited here:", [copy.ref for copy in status.adopted if copy.edited])
    views.warnings(status.warnings)
    views.skipped(status.skipped)
    views.problems(status.problems, most=None)
