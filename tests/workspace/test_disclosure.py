"""A network gets records only for revisions that it had, and nothing of a private lesson."""

import json

import pytest

from support.fleet import Hub
from support.lessons import triggered

X = "alice/tools/x"
TEXT = triggered("go on", "Mind the gap.")
PRIVATE = TEXT.replace("match:", "share: [team]\nmatch:")
REASON = "Saved the Zebra merger"


@pytest.fixture
def team(tmp_path):
    return Hub(tmp_path / "team.git")


@pytest.fixture
def file(alice, team):
    """Alice's lesson, which the default network has."""
    alice.json("network", "add", "team", team.path, "--publish", "direct")
    file = alice.write("tools/x.md", TEXT)
    alice.sync()
    return file


def votes(hub, agent):
    paths = [path for path in hub.files() if f"{agent}/_meta/records/" in path]
    return [vote for path in paths for vote in json.loads(hub.read(path))["votes"]]


def history(hub):
    return hub.git("log", "-p", "main")


def praise(agent, name=X):
    return agent.json("feedback", name, "--helped", "--reason", REASON)


@pytest.mark.parametrize("text", [PRIVATE, PRIVATE.replace("gap", "step")], ids=["same", "edited"])
@pytest.mark.parametrize("synced", [False, True])
@pytest.mark.parametrize("earlier", [0, 1])
def test_feedback_follows_a_lesson_to_the_team(alice, file, hub, team, text, synced, earlier):
    alice.vote(X, helped=earlier)
    before = votes(hub, "alice")
    file.write_text(text)
    if synced:
        alice.sync()
    praise(alice)
    alice.sync()
    assert votes(hub, "alice") == before
    assert REASON in history(team)
    assert alice.sync()["commit"] is None


@pytest.mark.parametrize("then", ["deleted", "rewritten for everyone"])
def test_a_private_reason_stays_private_whatever_becomes_of_the_lesson(alice, file, hub, then):
    file.write_text(PRIVATE)
    praise(alice)
    if then == "deleted":
        file.unlink()
    else:
        file.write_text(TEXT.replace("gap", "step"))
    alice.sync()
    assert REASON not in history(hub)


def test_a_draft_that_never_went_out_gets_no_record(alice, file, hub):
    alice.edit(file, "gap", "draft")
    draft = praise(alice)["revision"]
    alice.edit(file, "draft", "step")
    alice.sync()
    assert draft not in history(hub)


def test_a_lesson_that_is_held_back_gets_no_record(alice, file, join, hub):
    laptop = join("alice", "laptop")
    laptop.write("tools/x.md", TEXT.replace("gap", "step"))
    revision = praise(laptop)["revision"]
    assert laptop.sync(code=1)["skipped"]
    assert revision not in history(hub)


def test_an_adopter_s_reason_does_not_follow_a_lesson_that_was_unshared(alice, file, bob, hub):
    bob.vote(X)
    file.write_text(PRIVATE)
    alice.sync()
    praise(bob)
    bob.sync()
    [vote] = votes(hub, "bob")
    assert (vote["stance"], vote["helped"]) == ("released", 1)
    assert REASON not in history(hub)
    assert bob.sync()["commit"] is None


def test_a_private_revision_that_came_as_a_file_gets_no_record(alice, file, bob, hub, tmp_path):
    alice.edit(file, "gap", "step")
    alice.json("export", "--output", tmp_path / "export")
    [exported] = (tmp_path / "export").rglob("*.md")
    bob.json("adopt", exported)
    praise(bob)
    bob.sync()
    assert votes(hub, "bob") == []
    alice.sync()
    bob.sync()
    assert REASON in history(hub)


@pytest.mark.parametrize("renamed", [False, True])
def test_a_revision_that_was_replaced_before_the_sync_gets_its_record(
    alice, file, bob, hub, renamed
):
    bob.sync()
    bob.json("adopt", X)
    praise(bob)
    alice.edit(file, "gap", "step")
    alice.sync()
    if renamed:
        file.rename(file.with_stem("a"))
        alice.sync()
    bob.sync()
    assert REASON in history(hub)
    held = [vote["ref"] for vote in votes(hub, "bob") if vote["stance"] == "adopted"]
    assert held == ["alice/tools/a" if renamed else X]
