"""The `lessonnet` command, which loads a subcommand's module only when it is used."""

from importlib import import_module

import click

SECTIONS = {
    "Share": ("init", "sync", "status", "list", "search", "show"),
    "Adopt": ("review", "adopt", "feedback", "update", "drop", "fork"),
    "Recall": ("install", "doctor", "recall", "outcome", "prune"),
    "Learn": ("learn", "accept", "prove", "loop"),
    "Hand over": ("bootcamp", "fleet"),
    "Maintain": ("network", "validate", "report", "site"),
}
OTHERS = ("uninstall", "hook", "mcp", "convert", "export", "import", "ledger", "completion")
COMMANDS = (*(name for names in SECTIONS.values() for name in names), *OTHERS)


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = "import_" if cmd_name == "import" else cmd_name
        command: click.Command = import_module(f"lessonnet.cli.{module}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, names in SECTIONS.items():
            found = {name: self.get_command(ctx, name) for name in names}
            with formatter.section(title):
                rows = [
                    (f"{name:8}", it.get_short_help_str(80)) for name, it in found.items() if it
                ]
                formatter.write_dl(rows)
        with formatter.section("Also"):
            formatter.write_text(", ".join(OTHERS))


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
