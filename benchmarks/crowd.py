"""Many agents publishing at once, and a very long ledger."""

import subprocess
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import click
from generate import lesson_text, make_network
from timing import REPEATS, Cost, Machine, compile_package, in_starts

from lessonnet import Workspace
from lessonnet.workspace.ledger.store import Ledger

AT_ONCE = 32


def crowd(folder: Path, size: int, by_branch: bool) -> str:
    make_network(network := folder / "network.git", 1)
    hook = network / "hooks" / "pre-receive"
    hook.write_text("#!/bin/sh\necho >> pushes\n", encoding="utf-8")
    hook.chmod(0o755)
    machines = [Machine(folder / f"crowd-{number}") for number in range(size)]
    for machine in machines:
        Workspace.init(machine.home, agent=machine.home.name, network=network)
        with (machine.home / "lessonnet.toml").open("a", encoding="utf-8") as settings:
            settings.write('publish = "branch"\n' * by_branch)
        machine.write(0, machine.home.name)
    for start in range(0, size, AT_ONCE):
        for process in [it.start("-m", "lessonnet", "sync") for it in machines[start:][:AT_ONCE]]:
            process.wait()
    pushes = len((network / "pushes").read_bytes())
    if by_branch:
        Machine(folder / "maintainer").run("network", "merge", "--network", str(network))
    landed = subprocess.check_output(["git", "ls-tree", "main", "agents/"], cwd=network).count(
        b"crowd-"
    )
    return f"{landed} of {size} landed, in {pushes} pushes that reached the host"


def ended(run: int) -> dict[str, object]:
    """A run that was shown one of 300 revisions."""
    shown = {"network": "file", "ref": f"bench/tools/own-{run % 100}"}
    arms = {"shown": [shown | {"revision": f"{run % 300:064x}"}], "withheld": []}
    return {"kind": "outcome", "agent": "bench", "run": str(run), "success": True, **arms}


def with_ledger(folder: Path, entries: int) -> tuple[Cost, Cost, Cost]:
    """The costs of `recall`, of `outcome`, and of the first sync, which adds the ledger up."""
    machine, runs = Machine(folder / f"ledger-{entries}"), count()
    make_network(network := folder / f"network-{entries}.git", 1)
    Workspace.init(machine.home, agent="bench", network=network)
    for number in range(100):
        machine.write(number, str(number))
    for start in range(0, entries, 10_000):
        Ledger(machine.home / ".lessonnet").append([*map(ended, range(start, start + 10_000))])
    bare = [machine.python("-c", "") for _ in range(REPEATS)]
    first = in_starts([machine.run("sync")], bare)
    prompt = lesson_text("0").split("## Rule")[1][:100]

    def recall() -> Cost:
        return machine.run("recall", prompt, "--session", f"s{next(runs)}")

    def outcome() -> Cost:
        machine.run("recall", prompt, "--session", session := f"s{next(runs)}")
        return machine.run("outcome", "--session", session, "--success")

    return machine.typical(recall), machine.typical(outcome), first


@click.command()
def main() -> None:
    compile_package()
    for size, by_branch in ((32, False), (200, True)):
        with TemporaryDirectory() as scratch:
            way = "by branch" if by_branch else "to one branch"
            click.echo(f"{way}: {crowd(Path(scratch), size, by_branch)}")
    with TemporaryDirectory() as scratch:
        costs = zip(with_ledger(Path(scratch), 0), with_ledger(Path(scratch), 10**6), strict=True)
        for name, (empty, full) in zip(("recall", "outcome", "first sync"), costs, strict=True):
            click.echo(
                f"{name}, a million entries: {full.time / empty.time:.2f} times, "
                f"{full.time:.0f} bare starts, {full.megabytes:.0f} MB"
            )


if __name__ == "__main__":
    main()
