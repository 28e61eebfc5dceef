"""The command line: a module for each command. It parses and prints, nothing else."""

from collections.abc import Sequence


def main(arguments: Sequence[str] | None = None) -> None:
    from lessonnet.cli.app import app

    app.main(arguments, prog_name="lessonnet")
