import click

from lessonnet.cli import options
from lessonnet.cli.wiring import host_argument, print_installation
from lessonnet.hosts.install import uninstall
from lessonnet.hosts.registry import Registration


@click.command("uninstall", cls=options.Command)
@host_argument
@options.as_json
def command(host: Registration, as_json: bool) -> None:
    """Take lessonnet out of a host's settings."""
    result = uninstall(options.workspace(layered=False).root, host)
    print_installation(result, as_json=as_json)
