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
            click.echo(done.stdout.replace(f"{self.home}{os.sep}", "").expandtabs(4))
        if done.returncode != exits:
            sys.exit(f"that exited with {done.returncode}, where {exits} was expected")

    def write(self, path: str, text: str) -> None:
        file = self.workspace / "lessons" / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8")


def scene(text: str) -> None:
    click.secho(f"# {text}\n", fg="cyan")


def join(name: str, home: Path, *, quiet: bool = True) -> Agent:
    agent = Agent(name, home)
    agent.run(f"init --agent {name} --network ../network.git", quiet=quiet)
    return agent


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
    first.run("status")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        story(Path(folder).resolve())
