"""What the everyday commands cost as a network grows, in bare Python starts of the same run."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import click
from generate import LESSONS_EACH, lesson_text, make_network, ref_of

REPEATS = 5


@dataclass(frozen=True)
class Machine:
    home: Path

    def run(self, *arguments: str) -> float:
        self.home.mkdir(exist_ok=True)
        return timed("-m", "lessonnet", *arguments, cwd=self.home)

    def write(self, number: int, seed: str) -> None:
        path = self.home / "lessons" / "tools" / f"own-{number}.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(lesson_text(seed), encoding="utf-8")


def timed(*arguments: str, cwd: Path) -> float:
    environment = os.environ | {"XDG_CACHE_HOME": str(cwd / "cache")}
    start = time.perf_counter()
    subprocess.run(
        [sys.executable, *arguments],
        cwd=cwd,
        env=environment,
        stdout=subprocess.DEVNULL,
        check=True,
    )
    return time.perf_counter() - start


def typical(measure: Callable[[], float]) -> float:
    return median(measure() for _ in range(REPEATS))


def measure(folder: Path, agents: int) -> dict[str, float]:
    make_network(folder / "network.git", agents)
    author, reader = Machine(folder / "author"), Machine(folder / "reader")
    for machine in (author, reader):
        machine.run("init", "--agent", machine.home.name, "--network", "../network.git")
        for number in range(LESSONS_EACH):
            machine.write(number, f"{machine.home.name} {number}")
    seconds = {"first fetch and index": reader.run("sync", "--pull-only")}
    author.run("sync")
    reader.run("sync")
    edits = count()

    def publish() -> float:
        author.write(0, f"edit {next(edits)}")
        return author.run("sync")

    def receive() -> float:
        publish()
        return reader.run("sync")

    ref = ref_of(0, 0)
    words = lesson_text(ref).split("## Rule")[1].split()[:3]
    seconds |= {
        "sync, nothing changed": typical(lambda: reader.run("sync")),
        "publish one change": typical(publish),
        "receive one change": typical(receive),
        "search": typical(lambda: reader.run("search", *words)),
        "show": typical(lambda: reader.run("show", ref)),
        "review": typical(lambda: reader.run("review", ref)),
    }
    bare = median(timed("-c", "", cwd=folder) for _ in range(4 * REPEATS))
    return {work: taken / bare for work, taken in seconds.items()}


@click.command()
@click.argument("sizes", metavar="AGENTS...", type=click.IntRange(1), nargs=-1)
def main(sizes: tuple[int, ...]) -> None:
    """Measure networks of AGENTS agents with 100 lessons each: 10, 100 and 1000 by default."""
    columns = {}
    for agents in sizes or (10, 100, 1000):
        with TemporaryDirectory() as folder:
            columns[f"{agents * LESSONS_EACH:,}"] = measure(Path(folder), agents)
    click.echo(f"{'lessons':28}" + "".join(f"{size:>10}" for size in columns))
    for work in next(iter(columns.values())):
        click.echo(f"{work:28}" + "".join(f"{column[work]:10.1f}" for column in columns.values()))


if __name__ == "__main__":
    main()
