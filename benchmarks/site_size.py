"""What the site costs to build and to search as a network grows, in bare Python starts."""

import os
import random
import shutil
import subprocess
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import click
from generate import LESSONS_EACH, lesson_text, make_network, ref_of
from playwright.sync_api import sync_playwright
from scale import REPEATS, timed

from lessonnet.protocol.lesson import parse_lesson
from lessonnet.protocol.records import Vote, dump_record

VOTES_EACH = 50
FLAGS = (
    *("--disable-gpu", "--disable-quic", "--no-first-run"),
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
)
LOADED = "() => performance.getEntriesByType('navigation')[0].domContentLoadedEventEnd / 1000"
KEYSTROKE = """text => {
    const field = document.querySelector('[name=q]'), start = performance.now();
    field.value = text;
    field.dispatchEvent(new Event('input', {bubbles: true}));
    document.body.offsetHeight;  // lays the page out
    return (performance.now() - start) / 1000;
}"""


def add_votes(network: Path, agents: int) -> None:
    draw = random.Random(0)
    stream = "commit refs/heads/main\ncommitter bench <bench@lessonnet.invalid> 1 +0000\ndata 0\n"
    stream += "from refs/heads/main^0\n"
    for agent in range(agents):
        votes = []
        for number in draw.sample(range(LESSONS_EACH), VOTES_EACH):
            ref = ref_of(int(agents * draw.random() ** 3), number)
            since = f"2026-{draw.randint(1, 9):02}-{draw.randint(1, 28):02}T00:00:00.000000+00:00"
            revision = parse_lesson(lesson_text(ref)).revision
            votes.append(Vote(ref, revision, "adopted", since, helped=draw.randrange(4)))
        record = dump_record(votes)
        stream += f"M 100644 inline agents/agent-{agent}/_meta/records/bench.json\n"
        stream += f"data {len(record)}\n{record}\n"
    subprocess.run(
        ["git", "fast-import", "--quiet"], cwd=network, input=stream.encode(), check=True
    )


def browse(site: Path) -> dict[str, float]:
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        raise click.ClickException("chromium is not on the PATH; install it")
    query = " ".join(lesson_text(ref_of(0, 0)).split("## Rule")[1].split()[:3])
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=program, args=FLAGS, chromium_sandbox=os.geteuid() != 0
        )
        page, loads, keys = browser.new_page(), [], []
        for _ in range(REPEATS):
            page.goto((site / "index.html").as_uri())
            loads.append(page.evaluate(LOADED))
            keys.append([page.evaluate(KEYSTROKE, query[: n + 1]) for n in range(len(query))])
        browser.close()
    return {
        "open the search page": median(loads),
        "a keystroke": median(map(median, keys)),
        "the slowest keystroke": median(map(max, keys)),
    }


def measure(folder: Path, agents: int) -> dict[str, float]:
    make_network(folder / "network.git", agents)
    add_votes(folder / "network.git", agents)
    command = ("-m", "lessonnet", "site", "network.git")
    seconds = {name: timed(*command, cwd=folder) for name in ("first build", "build again")}
    seconds |= browse(folder / "site")
    bare = median(timed("-c", "", cwd=folder) for _ in range(4 * REPEATS))
    size = sum(file.stat().st_size for file in folder.glob("site/**/*") if file.is_file())
    return {work: taken / bare for work, taken in seconds.items()} | {
        "search data, MB": (folder / "site/assets/lessons.js").stat().st_size / 1e6,
        "whole site, MB": size / 1e6,
        "a Python start, ms": 1000 * bare,
    }


@click.command()
@click.argument("sizes", metavar="AGENTS...", type=click.IntRange(1), nargs=-1)
def main(sizes: tuple[int, ...]) -> None:
    """Measure networks of AGENTS agents with 100 lessons each: 10 and 100 by default."""
    columns = {}
    for agents in sizes or (10, 100):
        with TemporaryDirectory() as folder:
            columns[f"{agents * LESSONS_EACH:,}"] = measure(Path(folder), agents)
    click.echo(f"{'lessons':28}" + "".join(f"{size:>10}" for size in columns))
    for work in next(iter(columns.values())):
        click.echo(f"{work:28}" + "".join(f"{column[work]:10.1f}" for column in columns.values()))


if __name__ == "__main__":
    main()
