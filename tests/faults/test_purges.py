"""What somebody took out of the network stays out, and what a rewind lost comes back."""

import pytest

from support.fleet import reasons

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
