import click

from lessonnet.cli import options, views
from lessonnet.cli.output import count, print_json, say

_STATES = ("outdated", "edited", "retired", "disputed", "disabled", "absent")


@click.command("status", cls=options.Command)
@options.workspace_options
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
    for copy in status.adopted:
        states = ", ".join(state for state in _STATES if getattr(copy, state))
        say(f"  {copy.ref}" + (f": {states}" if states else ""), "yellow" if states else None)
    views.refs("The next sync will publish", status.to_publish, "green")
    views.refs("The next sync will retire", status.to_retire, "yellow")
    views.refs("No file here (`sync --overwrite REF` retires one) for", status.elsewhere)
    views.refs("Adopters dispute", status.disputed, "yellow")
    for remark in status.feedback:
        say(f"{remark.voter} says that {remark.ref} {remark.verdict}: {remark.reason}")
    if any(copy.outdated for copy in status.adopted):
        say("`lessonnet update` merges new revisions.")
    views.warnings(status.warnings)
    views.skipped(status.skipped)
    views.problems(status.problems, most=None)
