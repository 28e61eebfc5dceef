"""What the hook costs as a whole process, beside a bare Python start and gptme's own matching."""

import json
import subprocess
import sys
import time
from itertools import count
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import click
from generate import lesson_text
from timing import compile_package

REPEATS = 21
LESSONNET = str(Path(sys.executable).with_name("lessonnet"))
_GPTME = """
import sys, time, pathlib
from gptme.lessons import LessonIndex, LessonMatcher, MatchContext
start = time.perf_counter()
lessons = LessonIndex([pathlib.Path("lessons").resolve()]).lessons
LessonMatcher().match(lessons, MatchContext(message=sys.argv[1]))
print(time.perf_counter() - start)
"""


def timed(command: list[str], folder: Path, stdin: str = "") -> tuple[float, str]:
    start = time.perf_counter()
    done = subprocess.run(
        command, cwd=folder, input=stdin, capture_output=True, text=True, check=True
    )
    return time.perf_counter() - start, done.stdout


def build_index(folder: Path) -> float:
    """Index every lesson, and return the seconds. The hook would leave some to the background."""
    seconds, _ = timed([LESSONNET, "recall", "index them all"], folder)
    return seconds


def prompt_for(number: int) -> str:
    return " ".join(lesson_text(str(number)).split("## Rule")[1].split()[:15])


def fill(folder: Path, size: int) -> None:
    (folder / "lessonnet.toml").write_text('agent = "bench"\n', encoding="utf-8")
    for number in range(size):
        path = folder / "lessons" / f"topic-{number % 20}" / f"lesson-{number}.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(lesson_text(str(number)), encoding="utf-8")


def measure(folder: Path, size: int) -> str:
    fill(folder, size)
    runs = count()

    def hook() -> float:
        """Each call is a new run that is shown a lesson, so it pays for the ledger too."""
        number = next(runs)
        event = {"hook_event_name": "UserPromptSubmit", "session_id": f"run-{number}"}
        command = [LESSONNET, "hook", "claude-code"]
        seconds, output = timed(command, folder, json.dumps(event | {"prompt": prompt_for(number)}))
        if f"lesson-{number}.md" not in output:
            raise RuntimeError("the hook did not recall the lesson")
        return seconds

    first = build_index(folder)
    pairs = [(hook(), timed([sys.executable, "-c", ""], folder)[0]) for _ in range(REPEATS)]
    warm, bare = (median(times) for times in zip(*pairs, strict=True))
    (folder / "lessons/topic-0/lesson-0.md").write_text(lesson_text("edited"), encoding="utf-8")
    edited = hook()
    gptme = float(timed([sys.executable, "-c", _GPTME, prompt_for(1)], folder)[1].split()[-1])
    return (
        f"{size:8}{warm / bare:8.1f}{edited / bare:10.0f}{first / bare:10.0f}{gptme / warm:12.0f}"
    )


@click.command()
@click.argument("sizes", metavar="[LESSONS]...", type=click.IntRange(REPEATS + 2), nargs=-1)
def main(sizes: tuple[int, ...]) -> None:
    compile_package()
    click.echo(" lessons    hook  one edit  indexing  gptme/hook")
    for size in sizes or (1_000, 10_000):
        with TemporaryDirectory() as folder:
            click.echo(measure(Path(folder), size))


if __name__ == "__main__":
    main()
