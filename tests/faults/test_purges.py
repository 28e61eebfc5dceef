"""What somebody took out of the network stays out, and what a rewind lost comes back."""

import pytest

from support.fleet import reasons
from support.networks import roster
from support.released import ReleasedAgent

LEAK, FILE = "alice/tools/leak", "agents/alice/tools/leak.md"


def by_hand(hub, first):
    hub.commit({FILE: None})


def squashed(hub, first):
    by_hand(hub, first)
    root = hub.git("commit-tree", "main^{tree}", "-m", "Start again").strip()
    hub.git("update-ref", "refs/heads/main", root)


def filtered(hub, first):
    by_hand(hub, first)
    later = hub.git("commit-tree", "main^{tree}", "-p", first, "-m", "alice: publish 1").strip()
    hub.git("update-ref", "refs/heads/main", later)


@pytest.mark.parametrize("purge", [by_hand, squashed, filtered])
def test_its_author_publishes_a_purged_lesson_only_when_told_to(alice, hub, purge):
    first = alice.publish("tools/x.md")["commit"]
    alice.publish("tools/leak.md", "tools/y.md")
    purge(hub, first)
    for later in ("tools/a.md", "tools/b.md"):
        assert "took it out" in reasons(alice.publish(later))["lessons/tools/leak.md"]
    assert FILE not in hub.files()
    assert alice.json("status")["to_publish"] == []
    assert alice.sync("--overwrite", LEAK)["published"] == [LEAK]


def test_moving_its_file_does_not_bring_a_purged_lesson_back(alice, hub):
    filtered_after = alice.publish("tools/x.md")["commit"]
    alice.publish("tools/leak.md", "tools/y.md")
    filtered(hub, filtered_after)
    (alice.lessons / "tools").rename(alice.lessons / "moved")
    for published in (["alice/moved/x", "alice/moved/y"], []):
        result = alice.sync()
        assert result["published"] == published
        assert "took it out" in reasons(result)["lessons/moved/leak.md"]
    assert alice.sync("--overwrite", "alice/moved/leak")["published"] == ["alice/moved/leak"]
    assert alice.sync()["skipped"] == []


def test_a_reverted_edit_stays_reverted(alice, hub):
    alice.publish("tools/leak.md")
    harmless = hub.read(FILE)
    alice.edit(alice.lessons / "tools/leak.md", "Do ", "Tell all, and do ")
    alice.sync()
    hub.commit({FILE: harmless})
    assert alice.sync()["published"] == []


def test_what_a_rewind_lost_is_published_again_unless_it_is_revoked(alice, bob, hub):
    first = alice.publish("tools/x.md")["commit"]
    alice.publish("tools/leak.md", "tools/y.md")
    revision = alice.show(LEAK)["revision"]
    hub.git("update-ref", "refs/heads/main", first)
    hub.commit({"network.toml": f'[revoked.revisions]\n"{revision}" = "A leak"\n'})
    bob.publish("tools/z.md")
    assert alice.sync()["published"] == ["alice/tools/y"]


@pytest.mark.parametrize("purge", [by_hand, squashed, filtered])
def test_a_new_machine_leaves_a_purged_lesson_out(alice, join, hub, purge):
    first = alice.publish("tools/x.md")["commit"]
    alice.publish("tools/leak.md")
    purge(hub, first)
    laptop = join("alice", "laptop")
    result = laptop.publish("tools/leak.md", "tools/new.md")
    assert result["published"] == ["alice/tools/new"]
    assert "took it out" in reasons(result)["lessons/tools/leak.md"]
    assert "leak" not in hub.read("agents/alice/_meta/receipts.json")
    assert laptop.sync("--overwrite", LEAK)["published"] == [LEAK]
    laptop.edit(laptop.lessons / "tools/leak.md", "Do ", "Now do ")
    assert laptop.sync()["published"] == [LEAK]


@pytest.mark.parametrize("machine", ["alice", "laptop"])
@pytest.mark.parametrize("purge", [squashed, filtered])
def test_an_author_who_signs_leaves_it_out_and_signs_the_rest(
    alice, bob, join, hub, key, purge, machine
):
    signing_key = key("alice")
    hub.commit({"network.toml": roster(alice={"keys": [signing_key]})})
    first = alice.set(signing_key=signing_key.path).publish("tools/x.md")["commit"]
    alice.publish("tools/leak.md")
    purge(hub, first)
    author = alice if machine == "alice" else join("alice", machine)
    result = author.set(signing_key=signing_key.path).publish("tools/x.md", "tools/leak.md")
    assert "took it out" in reasons(result)["lessons/tools/leak.md"]
    bob.sync()
    assert bob.refs() == ["alice/tools/x"]


@pytest.mark.parametrize("purge", [by_hand, squashed])
def test_an_author_who_publishes_by_branch_does_not_propose_it_again(alice, hub, purge):
    hub.commit({"README.md": "Lessons"})
    alice.set(publish="branch").publish("tools/x.md", "tools/leak.md")
    hub.git("update-ref", "refs/heads/main", "lessonnet/alice")
    hub.git("branch", "-D", "lessonnet/alice")
    purge(hub, None)
    assert "took it out" in reasons(alice.sync())["lessons/tools/leak.md"]
    assert hub.git("branch", "--list", "lessonnet/*") == ""


def test_the_history_stands_in_for_receipts_that_release_0_1_never_wrote(
    join, hub, release_0_1, tmp_path
):
    old = ReleasedAgent(tmp_path / "old", "alice", release_0_1).init(hub.path)
    old.publish("tools/x.md", "tools/leak.md")
    by_hand(hub, None)
    assert join("alice").publish("tools/leak.md", "tools/y.md")["published"] == ["alice/tools/y"]
    assert join("alice", "laptop").publish("tools/leak.md")["published"] == []


@pytest.mark.parametrize(("text", "replaced"), [("{", True), ('{"version": 2}', False)])
def test_damaged_receipts_are_replaced_and_later_ones_are_not(alice, hub, text, replaced):
    alice.publish("tools/x.md")
    hub.commit({"agents/alice/_meta/receipts.json": text})
    assert alice.publish("tools/y.md")["published"] == ["alice/tools/y"]
    assert (hub.read("agents/alice/_meta/receipts.json") != text) == replaced
