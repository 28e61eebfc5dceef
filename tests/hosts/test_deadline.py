"""The hook has one deadline, and whatever goes wrong the agent goes on."""

import json
import os
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

from lessonnet.files import locked
from lessonnet.hosts import answers
from lessonnet.recall.index.reader import connect, read_state
from lessonnet.recall.location import IndexLocation
from support.hooks import Session, rule


def is_indexed(agent):
    with connect(IndexLocation(agent.root).index_file) as db:
        return not read_state(db).is_partial


def test_slow_patterns_are_skipped_and_doctor_names_them(alice):
    alice.write("slow.md", rule("Slow.", {"patterns": ["(a+)+$"]}))
    alice.write("good.md", rule("Run tox.", {"errors": ["no pytest"]}))
    assert "Run tox" in Session(alice).failed("make", "a" * 50 + "! no pytest").context
    assert "lessons/slow.md" in alice.json("doctor")[-1]["detail"]


def test_indexing_that_is_cut_short_goes_on_in_the_background(alice, monkeypatch):
    for number in range(5):
        alice.write(f"{number}.md", rule(f"Rule {number}.", {"edits": [f"mistake {number}"]}))
    monkeypatch.setattr(answers, "SECONDS_FOR_INDEXING", 0)
    session = Session(alice)
    assert session.edit("a.py", "mistake 4").silent
    for _ in range(600):
        if is_indexed(alice):
            break
        time.sleep(0.1)
    assert session.edit("a.py", "mistake 4").refusal


def test_the_hook_answers_from_what_is_indexed_while_another_process_indexes(alice, monkeypatch):
    alice.write("x.md", rule(match={"edits": ["mistake"]}))
    alice.json("recall", "warm up")
    alice.write("y.md")
    monkeypatch.setattr(answers, "SECONDS_FOR_INDEXING", 0)
    index_file = IndexLocation(alice.root).index_file
    with locked(index_file.with_name(f"{index_file.name}.lock")):
        assert Session(alice).edit("a.py", "mistake").refusal


def test_a_hook_that_cannot_go_on_ends_at_its_deadline(alice):
    alice.write("x.md")
    alice.json("recall", "warm up")
    program = (
        "import lessonnet.cli, lessonnet.hosts.hook as hook; hook.DEADLINE_SECONDS = 1; "
        "lessonnet.cli.main(['hook', 'claude-code'])"
    )
    with closing(sqlite3.connect(IndexLocation(alice.root).index_file)) as db:
        db.execute("BEGIN EXCLUSIVE")
        done = subprocess.run(
            [sys.executable, "-c", program],
            cwd=alice.root,
            env=os.environ | alice.env,
            input=json.dumps({"hook_event_name": "UserPromptSubmit", "prompt": "go"}),
            capture_output=True,
            text=True,
        )
    assert (done.returncode, done.stdout) == (0, "")
    assert "skipped an event" in alice.json("doctor")[-1]["detail"]
