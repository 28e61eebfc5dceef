"""Recall in a workspace that cannot be written to."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from support.fleet import snapshot
from support.lessons import triggered

pytestmark = pytest.mark.skipif(os.name != "posix", reason="it takes POSIX permissions")

RULE = "Mind the gap."


@pytest.fixture
def bob(alice, join):
    """Has one adopted lesson, which half of all runs go without."""
    alice.write("tools/x.md", triggered("go on", RULE))
    alice.sync()
    bob = join("bob")
    bob.vote("alice/tools/x")
    bob.configure("[recall]\nwithhold = 0.5")
    return bob


@pytest.fixture
def protect(tmp_path):
    """Takes the permission to write from a folder and all in it, until the test ends."""
    yield lambda folder: subprocess.run(["chmod", "-R", "a-w", folder], check=True)
    subprocess.run(["chmod", "-R", "u+w", tmp_path], check=True)


def run(agent, *arguments, stdin=""):
    """Run a command that permissions bind, as they do not bind root."""
    command = [sys.executable, "-m", "lessonnet", *arguments]
    if os.geteuid() == 0:
        if not shutil.which("setpriv"):
            pytest.skip("root ignores permissions, and there is no setpriv to stop that")
        command = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-all", *command]
    environment = os.environ | agent.env
    return subprocess.run(
        command, cwd=agent.root, env=environment, input=stdin, capture_output=True, text=True
    )


def hook(agent, session="s"):
    event = {"session_id": session, "hook_event_name": "UserPromptSubmit", "prompt": "go on"}
    done = run(agent, "hook", "claude-code", stdin=json.dumps(event))
    assert done.stderr == ""
    return done.stdout


@pytest.mark.parametrize("state", ["fresh clone", "no index", "stale index", "current index"])
@pytest.mark.parametrize("cache", ["writable", "read-only"])
def test_it_recalls_and_writes_nothing(bob, protect, state, cache):
    if state == "fresh clone":
        shutil.rmtree(bob.root / ".lessonnet/local")
    elif state != "no index":
        bob.json("recall", "go on")
    if state == "stale index":
        bob.write("tools/y.md")
    protected = bob.root if cache == "writable" else bob.root.parent
    protect(protected)
    before = snapshot(protected)
    assert RULE in hook(bob)
    assert RULE in run(bob, "recall", "go on").stdout
    assert snapshot(protected) == before


def test_each_run_is_shown_a_lesson_once_and_none_goes_without(bob, protect):
    protect(bob.root)
    for session in "abcdef":
        assert RULE in hook(bob, session)
    assert hook(bob, "a") == ""


def test_an_outcome_is_refused_with_its_cause(bob, protect):
    protect(bob.root)
    done = run(bob, "outcome", "--session", "s", "--success")
    assert done.returncode == 1
    assert "read-only" in done.stderr
