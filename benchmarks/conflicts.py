"""How well review finds conflicts, on model-labelled pairs and on real lessons.

Each lesson is reviewed by a real workspace, against a library that holds the real lessons too.
"""

import json
import shutil
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from lessonnet import Review, Workspace
from lessonnet.protocol.lesson import parse_lesson

RETOUCHES: dict[str, Callable[[str], str]] = {
    "retitled": lambda text: text.replace("\n# ", "\n# Notes: ", 1),
    "no triggers": lambda text: parse_lesson(text).document.body,
    "a tenth of the lines cut": lambda text: "\n".join(
        line for at, line in enumerate(parse_lesson(text).document.body.split("\n")) if at % 10 != 9
    ),
    "words changed": lambda text: (
        text.replace(" the ", " a ").replace(" and ", " & ") + "\nMore.\n"
    ),
}


def as_lesson(side: dict[str, Any]) -> str:
    header = json.dumps({"match": {"keywords": side["keywords"]}})
    sections = f"## Rule\n{side['rule']}\n\n## Context\n{side['context']}\n"
    return f"---\n{header}\n---\n# {side['title']}\n\n{sections}"


class Bench:
    def __init__(self, folder: Path, real: Path) -> None:
        self.workspace = Workspace.init(folder, agent="bench", network="unused.git")
        self.real = [
            file
            for file in sorted(shutil.copytree(real, folder / "lessons/real").rglob("*.md"))
            if file.name != "README.md" and parse_lesson(file.read_text("utf-8")).active
        ]

    def add(self, name: str, text: str) -> str:
        (self.workspace.root / "lessons" / f"{name}.md").write_text(text, "utf-8")
        return f"lessons/{name}.md"

    def review(self, text: str) -> Review:
        file = self.workspace.root / self.add("candidate", text)
        [review] = self.workspace.review(file)
        file.unlink()
        return review


def measure(folder: Path, real: Path, pairs: Path) -> dict[str, list[bool]]:
    bench, found = Bench(folder, real), defaultdict(list)
    for file in bench.real:
        found["real lessons held"].append(bool(bench.workspace.review(file)[0].conflicts))
    for number, file in enumerate(bench.real):
        retouch = list(RETOUCHES.values())[number % len(RETOUCHES)]
        conflicts = bench.review(retouch(file.read_text("utf-8"))).conflicts
        found["near-verbatim copies held"].append(any(folder / c.local == file for c in conflicts))
    rows = [json.loads(line) for line in pairs.read_text("utf-8").splitlines() if line.strip()]
    paths = [bench.add(row["id"], as_lesson(row["a"])) for row in rows]
    for row, path in zip(rows, paths, strict=True):
        review = bench.review(as_lesson(row["b"]))
        kinds = [conflict.kind for conflict in review.conflicts if conflict.local == path]
        found[f"{row['label']} pairs held"].append(bool(kinds))
        if row["label"] == "duplicate":
            found["duplicate pairs among the three nearest"].append(path in review.nearest)
        else:
            found[f"{row['label']} pairs called a contradiction"].append("contradiction" in kinds)
    return found


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path), envvar="LESSONNET_TEST_DATA")
@click.option("--pairs", type=click.Path(exists=True, path_type=Path), help="[DATA/pairs.jsonl]")
def main(data: Path, pairs: Path | None) -> None:
    with TemporaryDirectory() as folder:
        real = data / "gptme-contrib-lessons"
        found = measure(Path(folder).resolve(), real, pairs or data / "pairs.jsonl")
    for name, hits in found.items():
        click.echo(f"{name:44}{sum(hits):3} of {len(hits):3}  {sum(hits) / len(hits):4.0%}")


if __name__ == "__main__":
    main()
