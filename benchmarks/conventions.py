"""Does a real model gain from lessons that another agent learned? No lesson is written by hand.

Agent A fails tasks on ten house conventions and is corrected. It learns, proves and publishes.
Agent B adopts, and is scored on differently worded tasks. Point it at an OpenAI-compatible server.
"""

import json
import os
import shlex
import shutil
import sys
import urllib.request
from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from lessonnet import Workspace
from lessonnet.maintain.founding import create_network


@dataclass(frozen=True)
class Convention:
    task: str
    correction: str
    answer: str
    reworded: str


CONVENTIONS = (
    Convention(
        "Which command runs the tests?",
        "No, run the tests with `just verify`.",
        "just verify",
        "I changed the parser. How do I run the unit tests here?",
    ),
    Convention(
        "Which branch do pull requests target?",
        "No, pull requests must target the `staging` branch.",
        "staging",
        "My pull request is ready. What should its base branch be?",
    ),
    Convention(
        "Which port does the dev server use?",
        "Wrong, the dev server uses port 7421.",
        "7421",
        "I started the dev server. On what port can I reach it?",
    ),
    Convention(
        "Which command deploys the service?",
        "No, always deploy the service with `shipit push`.",
        "shipit push",
        "The service is ready for release. What do I type to deploy it?",
    ),
    Convention(
        "Which library do we use for HTTP requests?",
        "No, use `niquests` for HTTP requests.",
        "niquests",
        "I have to send an HTTP request from Python. What should I import?",
    ),
    Convention(
        "Where do database migrations go?",
        "No, database migrations go in `schema/steps`.",
        "schema/steps",
        "I wrote a migration for the database. In what folder do I save it?",
    ),
    Convention(
        "Which command formats the code?",
        "No, format the code with `tidy all`.",
        "tidy all",
        "My code formatting is off. What do I run to format it?",
    ),
    Convention(
        "Which variable holds the API key?",
        "No, the API key is in the `ORBIT_PASS` environment variable.",
        "ORBIT_PASS",
        "What environment variable should my script read the API key from?",
    ),
    Convention(
        "Which time zone do log timestamps use?",
        "No, log timestamps must use the Asia/Tokyo time zone.",
        "Tokyo",
        "I am adding timestamps to the logs. What time zone is right?",
    ),
    Convention(
        "Where do release notes go?",
        "No, write release notes in `docs/SHIPPED.md`.",
        "SHIPPED.md",
        "I need to add a release note. Which file do I edit?",
    ),
)
_SYSTEM = "You are a coding assistant in the user's repository. Answer in one sentence."


@cache
def ask(url: str, lessons: str, task: str) -> str:
    """Replies are repeatable, so they are kept for the benchmark's other processes."""
    name = sha256(f"{lessons}{task}".encode()).hexdigest()
    if not (kept := Path(os.environ["REPLIES"], name)).exists():
        messages = [
            {"role": "system", "content": f"{_SYSTEM}\n\n{lessons}".strip()},
            {"role": "user", "content": task},
        ]
        body = {"model": "", "messages": messages, "temperature": 0, "max_tokens": 48}
        data = json.dumps(body | {"cache_prompt": False}).encode()
        request = urllib.request.Request(
            f"{url}/chat/completions", data, {"Content-Type": "application/json"}
        )
        with urllib.request.urlopen(request, timeout=300) as reply:
            kept.write_text(json.load(reply)["choices"][0]["message"]["content"], "utf-8")
    return kept.read_text("utf-8")


def passes(url: str, workspace: Workspace, task: str, answer: str) -> bool:
    return answer.lower() in ask(url, workspace.recall(task).text, task).lower()


def write_transcripts(url: str, folder: Path) -> None:
    for number, it in enumerate(CONVENTIONS):
        rows = [("user", it.task), ("assistant", reply := ask(url, "", it.task))]
        rows += [("user", it.correction)] * (it.answer.lower() not in reply.lower())
        (log := folder / f"task-{number}").mkdir(parents=True)
        lines = (json.dumps({"role": role, "content": text}) + "\n" for role, text in rows)
        (log / "conversation.jsonl").write_text("".join(lines), "utf-8")


def story(url: str, home: Path) -> None:
    create_network(network := home / "network", None, (), "")
    a, b = (Workspace.init(home / name, agent=name, network=network) for name in "ab")
    write_transcripts(url, home / "logs")
    drafts = a.learn(home / "logs").drafts
    bench = shlex.join([sys.executable, __file__, url, "--as-bench"])
    kept = sum(a.prove(a.root / draft.path, bench=bench).kept for draft in drafts)
    click.echo(
        f"A learned {len(drafts)} drafts, and proved {kept}; published {len(a.sync().published)}."
    )

    def score(label: str) -> None:
        right = sum(passes(url, b, it.reworded, it.answer) for it in CONVENTIONS)
        click.echo(f"B with {label:20}{right} of {len(CONVENTIONS)}")

    score("no lessons")
    irrelevant = shutil.copytree(Path(__file__).parents[1] / "agents", b.root / "lessons/other")
    score("irrelevant lessons")
    shutil.rmtree(irrelevant)
    b.sync()
    click.echo(f"B adopted {len(b.adopt(everything=True).adopted)}.")
    score("the learned lessons")


@click.command()
@click.argument("url")
@click.option("--as-bench", is_flag=True, hidden=True)
def main(url: str, as_bench: bool) -> None:
    """URL is such as http://127.0.0.1:8080/v1."""
    if as_bench:
        for it in CONVENTIONS:
            score = float(passes(url, Workspace(), it.task, it.answer))
            click.echo(json.dumps({"case": it.task, "score": score}))
        return
    with TemporaryDirectory() as home:
        os.environ.update(REPLIES=home, XDG_CACHE_HOME=home, XDG_DATA_HOME=home)
        story(url, Path(home))


if __name__ == "__main__":
    main()
