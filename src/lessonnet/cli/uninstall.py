import click

from lessonnet.cli import options, views
from lessonnet.hosts.install import uninstall


@click.command("uninstall", cls=options.Command)
@options.host
@options.as_json
def command(host: str, as_json: bool) -> None:
    """Take lessonnet out of a host's settings."""
    result = uninstall(options.workspace().root, host)
    views.installation(result, as_json)
