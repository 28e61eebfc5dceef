"""What the hook and an unchanged sync cost, beside an earlier commit's build in the same run."""

import json
import os
import resource
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import click
from generate import LESSONS_EACH, make_network, ref_of
from hook import fill, prompt_for

CHECKOUT = Path(__file__).resolve().parents[1]
LESSONS = 1000
ADOPTED = 30


@dataclass(frozen=True)
class Build:
    """One build of lessonnet, with workspaces and caches of its own under `home`."""

    source: Path
    home: Path

    def run(self, workspace: str, *arguments: str, stdin: str = "") -> tuple[float, str]:
        """Run a command, and return the processor time of all its processes, and its output."""
        variables = {
            "PYTHONPATH": str(self.source),
            "XDG_CACHE_HOME": str(self.home / "cache"),
            "XDG_DATA_HOME": str(self.home / "data"),
        }
        before = _processor_seconds_of_children()
        done = subprocess.run(
            [sys.executable, "-m", "lessonnet", *arguments],
            cwd=self.home / workspace,
            env=os.environ | variables,
            input=stdin,
            capture_output=True,
            text=True,
            check=True,
        )
        return _processor_seconds_of_children() - before, done.stdout

    def prepare(self, network: Path) -> None:
        """Make a workspace for the hook, one that publishes, and one that also has adopted."""
        subprocess.run([sys.executable, "-m", "compileall", "-q", self.source], check=True)
        for workspace, size in {"hook": LESSONS, "plain": 100, "adopter": 100}.items():
            (self.home / workspace).mkdir(parents=True)
            fill(self.home / workspace, size)
            name = f"{self.home.name}-{workspace}"
            self.run(workspace, "init", "--force", "--agent", name, "--network", str(network))
        self.run("adopter", "adopt", "--force", *(ref_of(1, number) for number in range(ADOPTED)))
        for workspace in ("adopter", "plain"):
            self.run(workspace, "sync")

    def hook(self, number: int) -> float:
        event = {
            "hook_event_name": "UserPromptSubmit",
            "session_id": f"run-{number}",
            "prompt": prompt_for(number),
        }
        seconds, output = self.run("hook", "hook", "claude-code", stdin=json.dumps(event))
        if f"lesson-{number}.md" not in output:
            raise RuntimeError("the hook did not recall the lesson")
        return seconds

    def sync(self, workspace: str) -> float:
        seconds, _ = self.run(workspace, "sync")
        return seconds


def _processor_seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def ratio(measure: Callable[[Build, int], float], new: Build, old: Build, pairs: int) -> float:
    """Return the median ratio of the new build's time to the old's. They take turns to go first."""
    for build in (new, old):
        measure(build, pairs)  # fills the caches
    ratios = []
    for number in range(pairs):
        order = (new, old) if number % 2 else (old, new)
        seconds = {build: measure(build, number) for build in order}
        ratios.append(seconds[new] / seconds[old])
    return median(ratios)


@click.command()
@click.argument("commit", default="94712a3")
@click.option("--pairs", default=61, type=click.IntRange(3, LESSONS - 1))
def main(commit: str, pairs: int) -> None:
    cases: dict[str, Callable[[Build, int], float]] = {
        f"hook, {LESSONS} lessons": Build.hook,
        "sync, nothing changed": lambda build, _: build.sync("plain"),
        f"that, with {ADOPTED} adopted": lambda build, _: build.sync("adopter"),
    }
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        archive = subprocess.check_output(["git", "archive", commit, "src", "schema"], cwd=CHECKOUT)
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        make_network(folder / "network.git", LESSONS // LESSONS_EACH)
        new, old = Build(CHECKOUT / "src", folder / "new"), Build(folder / "src", folder / "old")
        for build in (new, old):
            build.prepare(folder / "network.git")
        click.echo(f"Processor time, as a share of {commit}'s")
        for name, measure in cases.items():
            click.echo(f"{name:24}{ratio(measure, new, old, pairs):6.2f}")


if __name__ == "__main__":
    main()
