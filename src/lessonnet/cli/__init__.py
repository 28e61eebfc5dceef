"""The command line: a module for each command. It parses and prints, nothing else."""

import atexit
import gc
import os
import sys
from collections.abc import Sequence

HOOKED_HOSTS = {"claude-code": "claude-code", "claude": "claude-code", "codex": "codex"}


def main(arguments: Sequence[str] | None = None) -> None:
    match sys.argv[1:] if arguments is None else arguments:
        case ["hook", host] if host in HOOKED_HOSTS:  # importing click takes longer than a recall
            _hook(HOOKED_HOSTS[host])
        case _:
            # Most of a command's life is importing, which makes many objects and no garbage.
            gc.set_threshold(100_000)
            atexit.register(gc.freeze)
            from lessonnet.cli.app import app

            app.main(arguments, prog_name="lessonnet")


def _hook(host: str) -> None:
    """Collecting garbage and taking the interpreter apart would be a fifth of this short life."""
    gc.disable()
    from lessonnet.hosts import hook

    hook.main(host)
    sys.stderr.flush()
    os._exit(0)
