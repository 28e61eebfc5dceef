import sys
from pathlib import Path

import click

from lessonnet.cli import options
from lessonnet.cli.output import count, inert, print_json, say, warn
from lessonnet.maintain.checkout import staleness
from lessonnet.maintain.findings import Finding
from lessonnet.maintain.validate import validate


@click.command("validate", cls=options.Command)
@options.folder
@click.option("--base", metavar="REV", help="Check only the change since this commit.")
@options.change
@click.option(
    "--format",
    "style",
    type=click.Choice(["text", "json", "github"], case_sensitive=False),
    default="text",
    help="`github` prints workflow annotations.",
)
@options.as_json
def command(
    folder: Path,
    base: str | None,
    head: str | None,
    author: str | None,
    account: str | None,
    style: str,
    as_json: bool,
) -> None:
    """Check a network or a workspace.

    Errors exit 1, and warnings 0.
    """
    found = validate(folder, base=base, head=head, author=author, account=account)
    if base and (stale := staleness(folder, base)):
        warn(stale)
    errors = sum(it.severity == "error" for it in found)
    if as_json or style == "json":
        print_json(found)
    else:
        for it in found:
            if style == "github":
                click.echo(_annotation(it, folder))
            else:
                line = f"{it.path}:{it.line}: {it.severity}: {it.message} [{it.rule}]"
                # A runner would take a line that starts with `::` for a command.
                say(f"./{line}" if line.lstrip().startswith("::") else line, _COLOURS[it.severity])
                say(f"  fix: {it.remedy}")
        say(f"{count(errors, 'error')}, {count(len(found) - errors, 'warning')}.")
    if errors:
        sys.exit(1)


_COLOURS = {"error": "red", "warning": "yellow"}


def _annotation(found: Finding, folder: Path) -> str:
    def escaped(text: str, special: str) -> str:
        text = "".join(f"%{ord(c):02X}" if c in f"%\r\n{special}" else c for c in text)
        return inert(text).replace("##[", "## [")  # the older form of a runner's command

    file = escaped((folder / found.path).as_posix(), ":,")
    text = escaped(f"{found.message}; {found.remedy}", "")
    return f"::{found.severity} file={file},line={found.line},title={found.rule}::{text}"
