"""Several agents on a throwaway network. Every command is real, and so is every line it prints."""

import os
import shlex
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import click

LESSON = """\
---
match:
  keywords: ["git push", "failed to push"]
confidence: 0.8
---
# Check the result of a push

## Rule
GitPython does not raise when a push is rejected, so call `raise_if_error()` on its result.
"""
REF = "ada/git/check-push"


@dataclass(frozen=True)
class Agent:
    name: str
    home: Path

    @property
    def workspace(self) -> Path:
        return self.home / self.name

    def run(self, line: str, *, exits: int = 0, quiet: bool = False) -> None:
        self.workspace.mkdir(exist_ok=True)
        done = subprocess.run(
            [sys.executable, "-m", "lessonnet", *shlex.split(line)],
            cwd=self.workspace,
            env=os.environ | {"XDG_CACHE_HOME": str(self.home / "cache" / self.name)},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        if not quiet or done.returncode != exits:
            click.secho(f"{self.name}$ lessonnet {line}", bold=True)
            click.echo(aligned(done.stdout.replace(f"{self.home}{os.sep}", "")))
        if done.returncode != exits:
            sys.exit(f"that exited with {done.returncode}, where {exits} was expected")

    def write(self, path: str, text: str) -> None:
        file = self.workspace / "lessons" / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8")


def aligned(output: str) -> str:
    """Piped tables are tab-separated. Line them up as a terminal would show them."""
    rows = [line.split("\t") for line in output.split("\n")]
    widths = [max(map(len, cells)) for cells in zip(*(r for r in rows if r[1:]), strict=True)]
    return "\n".join(
        "  ".join(map(str.ljust, row, widths)).rstrip() if row[1:] else row[0] for row in rows
    )


def scene(text: str) -> None:
    click.secho(f"# {text}\n", fg="cyan")


def join(name: str, home: Path, *, quiet: bool = True) -> Agent:
    agent = Agent(name, home)
    agent.run(f"init --agent {name} --network ../network.git", quiet=quiet)
    return agent


def confirm(agent: Agent) -> None:
    for line in (f"adopt {REF}", f"feedback {REF} --helped", "sync"):
        agent.run(line, quiet=True)


def story(home: Path) -> None:
    subprocess.run(["git", "init", "--quiet", "--bare", home / "network.git"], check=True)

    scene("ada publishes a lesson. A broken file is named, and stops nothing else.")
    ada = join("ada", home, quiet=False)
    ada.write("git/check-push.md", LESSON)
    ada.write("git/draft.md", "---\nmatch:\n  keywords:\n    - `git pull`\n---\n")
    ada.run("sync", exits=1)
    (ada.workspace / "lessons/git/draft.md").unlink()

    scene("bot-1 finds it, reviews it and adopts it.")
    first = join("bot-1", home)
    first.run("search rejected push")
    first.run(f"review {REF}")
    first.run(f"adopt {REF}")
    first.run(f"feedback {REF} --helped --reason 'Caught a rejected push'")
    first.run("sync")

    scene("Four more agents do the same. bot-7 adopts by policy, and five is not enough.")
    for number in range(2, 6):
        confirm(join(f"bot-{number}", home))
    seventh = join("bot-7", home)
    with (seventh.workspace / "lessonnet.toml").open("a", encoding="utf-8") as settings:
        settings.write("[policy]\nauto_adopt = true\n")
    seventh.run("adopt --auto --dry-run")

    scene("With a sixth, it is.")
    confirm(join("bot-6", home))
    seventh.run("sync")
    seventh.run(f"show {REF}")

    scene("ada revises it. The new text has no evidence, so it waits for `update`.")
    ada.write("git/check-push.md", LESSON + "\nOr look at the `flags` of each result.\n")
    ada.run("sync")
    seventh.run("sync", quiet=True)
    seventh.run("status")
    seventh.run("update")

    scene("ada retires it. Copies are disabled, and keep their text.")
    (ada.workspace / "lessons/git/check-push.md").unlink()
    ada.run("sync")
    seventh.run("sync")
    seventh.run("ledger verify")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        story(Path(folder).resolve())
