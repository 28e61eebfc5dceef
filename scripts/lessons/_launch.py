"""Runs a lessonnet command for the scripts beside it, under whichever Python started them."""

import os
import sys
from importlib.util import find_spec
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]


def launch(command: str) -> None:
    arguments = [command, *sys.argv[1:]]
    package = find_spec("lessonnet")
    if package and package.origin:
        from lessonnet.cli import main

        main(arguments)
        return
    program = CHECKOUT / ".venv" / "bin" / "lessonnet"
    if not program.exists():
        sys.exit(f"lessonnet is not installed; run `make -C {CHECKOUT} setup`, then try again")
    os.execv(program, [str(program), *arguments])
