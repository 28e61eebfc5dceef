"""The `lessonnet` command, which loads a subcommand's module only when it is used."""

from importlib import import_module

import click

COMMANDS = (
    *("init", "sync", "status"),
    *("list", "search", "show", "review", "adopt"),
    *("feedback", "update", "drop", "fork", "ledger"),
    *("recall", "outcome", "prune"),
    *("learn", "accept", "prove", "loop"),
    *("bootcamp", "fleet"),
    *("install", "uninstall", "doctor", "hook", "mcp", "convert"),
    *("network", "validate", "report", "site"),
    *("export", "import", "completion"),
)


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = "import_" if cmd_name == "import" else cmd_name
        command: click.Command = import_module(f"lessonnet.cli.{module}").command
        return command


@click.group(
    "lessonnet",
    cls=_LazyGroup,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="lessonnet")
def app() -> None:
    """Share lessons between AI agents through a plain git repository.

    Exit codes: 0 done, 1 something was refused or found wrong, 2 bad usage, 3 the network could
    not be reached.
    """
