"""A workspace is one adopter under any number of names, and each of its reports counts once."""

import pytest

from support.fleet import Agent, Hub, git, write
from support.lessons import triggered
from support.released import ReleasedAgent

X = "alice/tools/x"
NAMES = ["bob", "carol", "dave", "erin", "fred", "gina"]


@pytest.fixture(autouse=True)
def published(alice):
    alice.publish("tools/x.md", "tools/y.md")


def rename(agent, name):
    agent.json("init", "--agent", name, "--force")


def standing(reader, ref=X):
    """The adopters, and the reports that the lesson helped."""
    reader.sync("--pull-only")
    found = reader.show(ref)
    return found["adoption_count"], sum(voter["helped"] for voter in found["voters"])


@pytest.mark.parametrize("first", ["named", "named but never synced", "unnamed", "release 0.1"])
def test_six_names_are_one_adopter(alice, bob, hub, release_0_1, first):
    start = bob
    if first == "unnamed":
        write(bob.root / "lessonnet.toml", f'network = "{hub.path.as_posix()}"\n')
    elif first == "release 0.1":
        start = ReleasedAgent(bob.root.parent, "bob", release_0_1)
    start.json("adopt", X)
    start.json("feedback", X, "--helped")
    if first in ("named", "release 0.1"):
        start.sync()
    for name in [*reversed(NAMES), "gina"]:
        rename(bob, name)
        assert bob.sync()["warnings"] == []
    assert standing(alice) == (1, 1)
    entries = len(bob.ledger())
    assert (bob.sync()["commit"], len(bob.ledger())) == (None, entries)
    assert ReleasedAgent(bob.root.parent, "gina", release_0_1).json("ledger", "verify")["ok"]


def test_adopting_again_under_each_name_adds_no_adopter(alice, bob):
    for name in NAMES[:3]:
        rename(bob, name)
        bob.vote(X)
        bob.json("drop", X)
    assert standing(alice) == (1, 0)


def test_a_clone_under_a_new_name_counts_for_what_it_does_itself(alice, bob, tmp_path):
    bob.vote(X, helped=1)
    git("init", cwd=bob.root)
    git("add", "--all", cwd=bob.root)
    git("commit", "-m", "Work", cwd=bob.root)
    carol = Agent(tmp_path / "carol", "carol")
    git("clone", bob.root, ".", cwd=carol.root)
    rename(carol, "carol")
    carol.json("feedback", X, "--helped")
    for agent in (bob, carol):
        agent.vote("alice/tools/y")
    assert (standing(alice), standing(alice, "alice/tools/y")) == ((1, 2), (2, 0))

    bob.json("drop", X)
    bob.sync()
    carol.sync()
    alice.sync()
    assert [voter["voter"] for voter in alice.show(X)["voters"] if voter["counted"]] == ["carol"]


def test_a_run_counts_for_the_name_that_the_agent_has_in_the_lesson_s_network(bob, join, tmp_path):
    team = Hub(tmp_path / "team.git")
    carol = join("carol", network=team.path)
    carol.write("tools/x.md", triggered("go on", "Mind the gap."))
    carol.sync()
    bob.json("network", "add", "team", team.path, "--publish", "direct")
    bob.configure('agent = "bobby"')
    bob.vote("team:carol/tools/x")
    bob.json("recall", "go on", "--session", "run")
    bob.json("outcome", "--session", "run", "--success")
    bob.sync()
    carol.sync()
    lift = carol.show("carol/tools/x")["lift"]
    assert lift["shown"] + lift["withheld"] == 1
