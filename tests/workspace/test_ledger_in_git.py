"""The ledger of a committed workspace, under hooks and everyday git commands."""

import json
import os
import shlex
import shutil
import subprocess
import sys

import pytest

from lessonnet.network.publisher import Publisher
from support.fleet import Agent, git
from support.lessons import triggered
from support.released import ReleasedAgent

X = "alice/tools/x"


@pytest.fixture
def bob(alice, join):
    """A committed workspace on `main`, with a published adoption and one report."""
    alice.write("tools/x.md", triggered("go on", "Mind the gap."))
    alice.sync()
    bob = join("bob")
    bob.vote(X, helped=1)
    git("init", "--initial-branch=main", cwd=bob.root)
    commit(bob)
    return bob


def commit(agent):
    git("add", "--all", cwd=agent.root)
    git("commit", "-m", "Work", cwd=agent.root)


def changes(agent):
    return git("status", "--porcelain", "--untracked-files=all", cwd=agent.root)


def clone(agent, machine):
    other = Agent(machine, agent.name)
    git("clone", agent.root, ".", cwd=other.root)
    return other


HOOK = [sys.executable, "-m", "lessonnet", "hook", "claude-code"]


def payload(event="UserPromptSubmit"):
    return json.dumps({"session_id": "s", "hook_event_name": event, "prompt": "go on"})


def fire_hook(agent, event="UserPromptSubmit"):
    environment = os.environ | agent.env
    done = subprocess.run(
        HOOK, cwd=agent.root, env=environment, input=payload(event), capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (0, "")


def run_once(agent, session):
    agent.json("recall", "go on", "--session", session)
    assert agent.json("outcome", "--session", session, "--success")["recorded"]


def counts(reader):
    """The reports that the lesson helped, and the runs of its trial."""
    reader.sync("--pull-only")
    found = reader.show(X)
    [voter] = found["voters"]
    return voter["helped"], found["lift"]["shown"] + found["lift"]["withheld"]


def sync_soundly(agent):
    assert agent.sync()["warnings"] == []
    assert agent.json("ledger", "verify")["ok"]


def test_hooks_and_runs_leave_a_fresh_clone_clean(alice, bob, tmp_path):
    laptop = clone(bob, tmp_path / "laptop")
    fire_hook(laptop)
    assert changes(laptop) == ""
    laptop.json("outcome", "--session", "s", "--success")
    sync_soundly(laptop)
    assert (changes(laptop), counts(alice)) == ("", (1, 1))


def test_hooks_leave_clean_what_release_0_1_made_and_committed(alice, hub, release_0_1, tmp_path):
    alice.write("tools/x.md", triggered("go on", "Mind the gap."))
    alice.sync()
    old = ReleasedAgent(tmp_path / "old", "bob", release_0_1).init(hub.path)
    git("init", "--initial-branch=main", cwd=old.root)
    old.vote(X, helped=1)
    commit(old)
    run_once(old, "old")
    old.json("fleet", "lock")
    commit(old)

    bob = Agent(tmp_path / "old", "bob")
    for event in ("SessionStart", "UserPromptSubmit", "SessionEnd"):
        fire_hook(bob, event)
    bob.json("outcome", "--session", "s", "--success")
    sync_soundly(bob)
    assert (changes(bob), counts(alice)) == ("", (1, 2))

    git("switch", "--detach", "HEAD~", cwd=bob.root)  # to a shorter version of the same file
    bob.json("feedback", X, "--helped")
    sync_soundly(bob)
    git("switch", "main", cwd=bob.root)
    sync_soundly(bob)
    assert counts(alice) == (2, 2)


@pytest.mark.parametrize(("command", "runs"), [("clean -fd", 3), ("clean -fdx", 2)])
def test_cleaning_costs_no_published_count(alice, bob, command, runs):
    run_once(bob, "published")
    bob.vote(X, helped=1)
    run_once(bob, "not yet published")
    git(*command.split(), cwd=bob.root)
    run_once(bob, "after")
    bob.json("feedback", X, "--helped")
    sync_soundly(bob)
    assert counts(alice) == (3, runs)


def test_stashing_ignored_files_too_loses_and_doubles_nothing(alice, bob):
    run_once(bob, "published")
    bob.vote(X, helped=1)
    run_once(bob, "stashed")
    git("stash", "--all", cwd=bob.root)
    git("stash", "pop", cwd=bob.root)
    run_once(bob, "after")
    bob.json("feedback", X, "--helped")
    sync_soundly(bob)
    assert counts(alice) == (3, 3)


def test_two_clones_that_pull_from_each_other_count_everything_once(alice, bob, tmp_path):
    laptop = clone(bob, tmp_path / "laptop")
    for turn in ("first", "second"):
        for machine in (bob, laptop):
            machine.json("feedback", X, "--helped")
            commit(machine)
            run_once(machine, f"{turn} in {machine.root}")
        git("pull", "--rebase", cwd=laptop.root)
        sync_soundly(laptop)
        git("pull", "--ff-only", laptop.root, cwd=bob.root)
        sync_soundly(bob)
    assert (changes(bob), changes(laptop), counts(alice)) == ("", "", (5, 4))


def test_a_sync_that_only_declines_leaves_the_tree_clean(alice, bob):
    alice.publish("tools/unproven.md")
    bob.configure("[policy]\nauto_adopt = true")
    commit(bob)
    bob.sync()
    assert "decline" in [entry["kind"] for entry in bob.ledger()]
    assert changes(bob) == ""


def test_release_0_1_counts_the_ignored_runs_once(alice, bob, release_0_1):
    old = ReleasedAgent(bob.root.parent, "bob", release_0_1)
    run_once(bob, "new")
    sync_soundly(old)
    assert counts(alice) == (1, 1)
    run_once(old, "old")
    sync_soundly(bob)
    assert counts(alice) == (1, 2)


@pytest.mark.parametrize("combine", ["merge", "rebase"])
def test_branches_that_both_decided_combine(alice, bob, combine):
    git("branch", "other", cwd=bob.root)
    for branch in ("main", "other"):
        git("switch", branch, cwd=bob.root)
        bob.json("feedback", X, "--helped")
        commit(bob)
        run_once(bob, branch)
    git(combine, "main", cwd=bob.root)
    sync_soundly(bob)
    assert counts(alice) == (3, 2)


@pytest.mark.parametrize(
    ("away", "back"),
    [
        ("switch --detach HEAD~", "switch main"),
        ("reset --hard HEAD~", "merge ORIG_HEAD"),
        ("reset HEAD~; stash --include-untracked", "stash pop"),
    ],
)
def test_another_moment_is_no_damage_and_moves_no_count(alice, bob, away, back):
    bob.vote(X, helped=1)
    run_once(bob, "before")
    bob.json("feedback", X, "--helped")
    commit(bob)
    for command in away.split(";"):
        git(*command.split(), cwd=bob.root)
    assert bob.json("ledger", "verify")["ok"]
    bob.json("feedback", X, "--helped")
    sync_soundly(bob)
    assert counts(alice) == (3, 1)
    git(*back.split(), cwd=bob.root)
    sync_soundly(bob)
    assert counts(alice) == (4, 1)


def test_a_second_worktree_adds_its_own_counts(alice, bob, tmp_path):
    second = Agent(tmp_path / "second", "bob")
    git("worktree", "add", "-b", "other", second.root, cwd=bob.root)
    for tree in (bob, second):
        run_once(tree, str(tree.root))
        assert changes(tree) == ""
        tree.vote(X, helped=1)
        commit(tree)
    git("merge", "other", cwd=bob.root)
    sync_soundly(bob)
    assert counts(alice) == (3, 2)


def test_decisions_share_a_file_until_git_has_it(bob):
    for _ in range(2):
        bob.json("feedback", X, "--helped")
        git("commit", "--allow-empty", "-m", "Other work", cwd=bob.root)
    assert [line[:2] for line in changes(bob).splitlines()] == ["??", "??"]


def test_a_drop_stands_on_a_branch_from_before_it(alice, bob):
    bob.edit(bob.copy(X), "gap", "step")
    bob.sync()
    shutil.rmtree(bob.lessons / "adopted")
    shutil.rmtree(bob.root / ".lessonnet/local")
    commit(bob)
    bob.json("adopt", X)
    bob.json("drop", X)
    bob.sync()
    commit(bob)
    git("switch", "--detach", "HEAD~", cwd=bob.root)
    assert "this agent dropped it" in bob.json("review", X)[0]["reasons"]


def test_a_lost_file_of_observations_is_damage(bob):
    run_once(bob, "run")
    for file in bob.root.glob(".lessonnet/ledger/10ca1*"):
        file.unlink()
    assert not bob.json("ledger", "verify", code=1)["ok"]


@pytest.mark.parametrize("meanwhile", ["hook", "switch"])
def test_what_happens_while_a_sync_pushes_is_no_damage(alice, bob, monkeypatch, meanwhile):
    run_once(bob, "before")
    bob.json("feedback", X, "--helped")
    commit(bob)
    publish = Publisher.publish

    def publish_slowly(*arguments, **options):
        if meanwhile == "hook":
            run_once(bob, "meanwhile")
        else:
            git("switch", "--detach", "HEAD~", cwd=bob.root)
        return publish(*arguments, **options)

    with monkeypatch.context() as patch:
        patch.setattr(Publisher, "publish", publish_slowly)
        assert bob.sync()["warnings"] == []
    bob.sync()
    assert counts(alice) == (2, 2 if meanwhile == "hook" else 1)


@pytest.mark.parametrize("in_git", [True, False])
def test_a_hook_that_fires_inside_the_push_draws_no_warning(alice, bob, hub, in_git):
    if not in_git:
        shutil.rmtree(bob.root / ".git")
    run_once(bob, "before")
    script = f"cd {shlex.quote(str(bob.root))}; echo {shlex.quote(payload())} | {shlex.join(HOOK)}"
    with hub.hook("pre-receive", script):
        sync_soundly(bob)
    assert [entry["kind"] for entry in bob.ledger()].count("exposure") == 2
    bob.json("outcome", "--session", "s", "--success")
    sync_soundly(bob)
    assert counts(alice) == (1, 2)
