import click

from lessonnet.cli.output import warn
from lessonnet.hosts.hook import Hook
from lessonnet.hosts.registry import find_hook_host, hook_hosts

_HOST_NAMES = " or ".join(host.name for host in hook_hosts())
_HELP = f"""Answer a host's event, given as JSON on standard input.

HOST is {_HOST_NAMES}. `install` sets this up. It always exits 0.
"""


@click.command("hook", help=_HELP)
@click.argument("host")
@click.option("--user", is_flag=True, help="This is the hook that `setup` wired for the user.")
def command(host: str, user: bool) -> None:
    if registration := find_hook_host(host):
        Hook(registration, at_user_level=user).run()
    else:  # to these hosts, a usage error's exit code would mean "block the prompt"
        warn(f"there is no hook for {host}; use {_HOST_NAMES}")
