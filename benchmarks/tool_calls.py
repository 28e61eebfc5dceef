"""What the hook costs on each kind of event, as a whole process, in bare Python starts."""

import json
import os
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import click
from generate import lesson_text
from hook import LESSONNET, build_index, prompt_for, timed
from timing import compile_package

REPEATS = 41
LOG_BYTES = 100_000

_PROGRAMS = ("git", "npm", "docker", "kubectl", "make")


def fill(folder: Path, numbers: range) -> None:
    """Write lessons that each have a command and a pattern, besides their keywords."""
    for number in numbers:
        program = _PROGRAMS[number % len(_PROGRAMS)]
        triggers = (
            f"match:\n  commands: ['{program} task-{number} --force']\n"
            f"  patterns: ['(error|fatal): cannot load \\w+ in module m{number}\\b']\n"
        )
        path = folder / "lessons" / f"topic-{number % 20}" / f"lesson-{number}.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(lesson_text(str(number)).replace("match:\n", triggers), encoding="utf-8")
    (folder / "lessonnet.toml").write_text('agent = "bench"\n', encoding="utf-8")


def prepare(scratch: Path, size: int, *, layered: bool) -> Path:
    """Make an agent's workspace, or a person's and two projects. Return where the agent works."""
    os.environ["LESSONNET_HOME"] = str(scratch / "personal")
    os.environ["XDG_DATA_HOME"] = os.environ["XDG_CACHE_HOME"] = str(scratch / "home")
    inner = scratch / "repository/web"
    if layered:
        tenth = size // 10
        fill(scratch / "personal", range(8 * tenth))
        fill(inner.parent, range(8 * tenth, 9 * tenth))
        fill(inner, range(9 * tenth, size))
    else:
        fill(inner, range(size))
    build_index(inner)
    return inner


def log_ending_in(line: str) -> str:
    lines = (f"[{number:05}] error: cannot load cache in step {number}" for number in range(3000))
    return "\n".join(lines)[: LOG_BYTES - len(line) - 1] + f"\n{line}"


def bare_starts(folder: Path, event: dict[str, Any], expected: str | None) -> float:
    """Time an event in one long session or, if a lesson is `expected`, in a new one each time."""
    ratios = []
    for repeat in range(REPEATS):
        payload = json.dumps({"session_id": f"{expected} {repeat if expected else ''}", **event})
        seconds, output = timed([LESSONNET, "hook", "claude-code"], folder, payload)
        if (expected not in output) if expected else output:
            raise RuntimeError(f"the hook answered {output!r}")
        ratios.append(seconds / timed([sys.executable, "-c", ""], folder)[0])
    return median(ratios)


def measure(folder: Path) -> list[float]:
    def call(name: str, command: str, **more: object) -> dict[str, Any]:
        tool = {"tool_name": "Bash", "tool_input": {"command": command}}
        return {"hook_event_name": name, **tool, **more}

    prompt = {"hook_event_name": "UserPromptSubmit", "prompt": prompt_for(3)}
    failure = log_ending_in("fatal: cannot load plugin in module m7")
    return [
        bare_starts(folder, call("PreToolUse", "cd web && git status --short | head"), None),
        bare_starts(folder, call("PreToolUse", "git task-5 --force"), "lesson-5.md"),
        bare_starts(folder, call("PostToolUse", "make", tool_response=log_ending_in("")), None),
        bare_starts(folder, call("PostToolUseFailure", "make", error=failure), "lesson-7.md"),
        bare_starts(folder, prompt, "lesson-3.md"),
    ]


@click.command()
@click.argument("sizes", metavar="[LESSONS]...", type=click.IntRange(10), nargs=-1)
def main(sizes: tuple[int, ...]) -> None:
    compile_package()
    click.echo(" lessons  layers  no match    a stop   success   failure    prompt")
    for size in sizes or (1_000, 10_000):
        for layers in (1, 3):
            with TemporaryDirectory() as scratch:
                folder = prepare(Path(scratch), size, layered=layers > 1)
                figures = "".join(f"{figure:10.1f}" for figure in measure(folder))
            click.echo(f"{size:8}{layers:8}{figures}")


if __name__ == "__main__":
    main()
