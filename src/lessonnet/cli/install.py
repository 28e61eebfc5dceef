import click

from lessonnet.cli import options, views
from lessonnet.hosts.install import install


@click.command("install", cls=options.Command)
@options.host
@options.as_json
def command(host: str, as_json: bool) -> None:
    """Have a host recall lessons in this workspace."""
    result = install(options.workspace().root, host)
    views.installation(result, as_json)
