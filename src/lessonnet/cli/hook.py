import click

from lessonnet.cli import HOOKED_HOSTS
from lessonnet.cli.output import warn
from lessonnet.hosts import hook


@click.command("hook")
@click.argument("host")
def command(host: str) -> None:
    """Answer a host's event, given as JSON on standard input.

    HOST is claude-code or codex. `install` sets this up. It always exits 0.
    """
    if host.lower() in HOOKED_HOSTS:
        hook.main(HOOKED_HOSTS[host.lower()])
    else:  # to these hosts, a usage error's exit code would mean "block the prompt"
        warn(f"there is no hook for {host}; use claude-code or codex")
