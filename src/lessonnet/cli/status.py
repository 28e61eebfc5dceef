import click

from lessonnet.cli import options, views
from lessonnet.cli.output import count, print_json, say

_STATES = ("probation", "outdated", "edited", "retired", "disputed", "disabled", "absent")
_MODES = {"direct": "", "branch": "; published to by branch", "never": "; read-only"}


@click.command("status", cls=options.Command)
@options.workspace_options
@options.as_json
def command(as_json: bool) -> None:
    """Say what is published, pending and adopted."""
    status = options.workspace().status()
    if as_json:
        print_json(status)
        return
    say(f"agent      {status.agent or 'not named; run `lessonnet init --agent NAME`'}")
    say(f"workspace  {status.workspace}")
    for network in status.networks:
        size = f"{count(network.lessons, 'lesson')} from {count(network.agents, 'agent')}"
        name = f"{network.name}: " if status.networks[1:] else ""
        state = (size if network.fetched else "not reached yet") + _MODES[network.publish]
        say(f"network    {name}{network.url} ({state})")
    say(f"published  {count(status.unchanged, 'lesson')} up to date")
    say(f"adopted    {count(len(status.adopted), 'lesson')}")
    for copy in status.adopted:
        states = ", ".join(state for state in _STATES if getattr(copy, state))
        say(f"  {copy.ref}" + (f": {states}" if states else ""), "yellow" if states else None)
    views.refs("The network has yet to merge changes to", status.unmerged, "cyan")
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
