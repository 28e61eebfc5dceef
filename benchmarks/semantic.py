"""What each model adds to a prompt, as the whole hook process with the 78 real lessons."""

import json
import os
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import click
from hook import REPEATS, timed
from libraries import make_workspace, real_lessons
from timing import compile_package

_PROMPT = "the maintainer asked for changes on my pull request, can you deal with it"


def time_prompt(root: Path, session: int) -> float:
    event = {"hook_event_name": "UserPromptSubmit", "session_id": str(session), "prompt": _PROMPT}
    command = [sys.executable, "-m", "lessonnet", "hook", "claude-code"]
    seconds, output = timed(command, root, json.dumps(event))
    if not output:
        raise RuntimeError("the hook recalled nothing")
    return seconds


@click.command()
@click.argument("models", metavar="FOLDER...", nargs=-1, type=click.Path(resolve_path=True))
def main(models: tuple[str, ...]) -> None:
    compile_package()
    lessons = real_lessons(Path(os.environ["LESSONNET_TEST_DATA"]), with_triggers=True)
    click.echo(f"{'model':32}{'prompt, ms':>12}{'bare starts':>13}{'indexing, s':>13}")
    for model in (None, *map(Path, models)):
        with TemporaryDirectory() as folder:
            start = time.perf_counter()
            root = make_workspace(Path(folder).resolve(), lessons, model)
            indexing = time.perf_counter() - start
            pairs = [
                (time_prompt(root, session), timed([sys.executable, "-c", ""], root)[0])
                for session in range(REPEATS)
            ]
        prompt, bare = (median(times) for times in zip(*pairs, strict=True))
        name = model.name if model else "none"
        click.echo(f"{name:32}{1000 * prompt:12.0f}{prompt / bare:13.1f}{indexing:13.1f}")


if __name__ == "__main__":
    main()
