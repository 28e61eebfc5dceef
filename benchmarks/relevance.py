"""How often recall finds a relevant lesson, and how often it rightly says nothing."""

import json
import os
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from lessonnet import Workspace


def rates(lessons: Path, queries: Path, model: Path | None = None) -> dict[str, tuple[int, int]]:
    with TemporaryDirectory() as scratch:
        shutil.copytree(lessons, Path(scratch, "lessons"), copy_function=shutil.copyfile)
        settings = f"[recall]\nsemantic = {json.dumps(str(model))}\n" if model else ""
        Path(scratch, "lessonnet.toml").write_text(settings, encoding="utf-8")
        workspace, hits, silences = Workspace(scratch), [], []
        for query in map(json.loads, queries.read_text(encoding="utf-8").splitlines()):
            top = [
                it.path.removeprefix("lessons/") for it in workspace.recall(query["query"]).lessons
            ]
            if query["relevant"]:
                hits.append(any(path in query["relevant"] for path in top[:3]))
            else:
                silences.append(not top)
    return {"top three": (sum(hits), len(hits)), "silent": (sum(silences), len(silences))}


@click.command()
@click.argument("sets", metavar="[QUERIES]...", nargs=-1, type=click.Path(path_type=Path))
@click.option(
    "--model", type=click.Path(path_type=Path, resolve_path=True), help="MiniLM's folder."
)
def main(sets: tuple[Path, ...], model: Path | None) -> None:
    data = Path(os.environ["LESSONNET_TEST_DATA"])
    for queries in sets or [data / "queries.jsonl"]:
        for what, (right, asked) in rates(data / "gptme-contrib-lessons", queries, model).items():
            click.echo(f"{queries.name:16}{what:12}{right} of {asked} ({right / asked:.0%})")


if __name__ == "__main__":
    main()
