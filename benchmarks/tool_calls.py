"""What the hook costs around a tool call, as a whole process, in bare Python starts."""

import json
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import click
from generate import lesson_text
from hook import timed
from timing import compile_package

REPEATS = 31
LOG_BYTES = 100_000

_PROGRAMS = ("git", "npm", "docker", "kubectl", "make")
_LESSONNET = str(Path(sys.executable).with_name("lessonnet"))


def fill(folder: Path, size: int) -> None:
    """Write lessons that each have a command and a pattern, besides their keywords."""
    (folder / "lessonnet.toml").write_text('agent = "bench"\n', encoding="utf-8")
    for number in range(size):
        triggers = (
            f"match:\n  commands: ['{_PROGRAMS[number % len(_PROGRAMS)]} task-{number} --force']\n"
            f"  patterns: ['(error|fatal): cannot load \\w+ in module m{number}\\b']\n"
        )
        path = folder / "lessons" / f"topic-{number % 20}" / f"lesson-{number}.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(lesson_text(str(number)).replace("match:\n", triggers), encoding="utf-8")


def log_ending_in(line: str) -> str:
    lines = (f"[{number:05}] error: cannot load cache in step {number}" for number in range(3000))
    return "\n".join(lines)[: LOG_BYTES - len(line) - 1] + f"\n{line}"


def bare_starts(folder: Path, event: dict[str, Any], expected: str | None) -> float:
    """Time an event in one long session or, if a lesson is `expected`, in a new one each time."""
    ratios = []
    for repeat in range(REPEATS):
        payload = json.dumps({"session_id": f"{expected} {repeat if expected else ''}", **event})
        seconds, output = timed([_LESSONNET, "hook", "claude-code"], folder, payload)
        if (expected not in output) if expected else output:
            raise RuntimeError(f"the hook answered {output!r}")
        ratios.append(seconds / timed([sys.executable, "-c", ""], folder)[0])
    return median(ratios)


def measure(folder: Path, size: int) -> list[float]:
    fill(folder, size)
    timed([_LESSONNET, "recall", "index them all"], folder)

    def call(name: str, command: str, **more: object) -> dict[str, Any]:
        tool = {"tool_name": "Bash", "tool_input": {"command": command}}
        return {"hook_event_name": name, **tool, **more}

    failure = log_ending_in("fatal: cannot load plugin in module m7")
    return [
        bare_starts(folder, call("PreToolUse", "cd web && git status --short | head"), None),
        bare_starts(folder, call("PreToolUse", "git task-5 --force"), "lesson-5.md"),
        bare_starts(folder, call("PostToolUse", "make", tool_response=log_ending_in("")), None),
        bare_starts(folder, call("PostToolUseFailure", "make", error=failure), "lesson-7.md"),
    ]


@click.command()
@click.argument("sizes", metavar="[LESSONS]...", type=click.IntRange(10), nargs=-1)
def main(sizes: tuple[int, ...]) -> None:
    compile_package()
    click.echo(" lessons  no match    a stop   success   failure")
    for size in sizes or (1_000, 10_000):
        with TemporaryDirectory() as folder:
            figures = "".join(f"{figure:10.1f}" for figure in measure(Path(folder), size))
            click.echo(f"{size:8}{figures}")


if __name__ == "__main__":
    main()
