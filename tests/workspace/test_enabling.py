"""What lessonnet disabled, it enables again when the reason ends. What a person disabled stays."""

import pytest

from support.lessons import triggered
from support.released import ReleasedAgent

X = "alice/tools/x"
TEXT = triggered("go on", "Mind the gap.", "confidence: 0.7\n")
AUTOMATIC = "[policy]\nauto_adopt = true\nconfidence_above = 0.6\nadopters_above = 0"


@pytest.fixture
def publish(alice):
    """Makes the author publish a text, or with None retire the lesson."""

    def publish(text, path="tools/x.md"):
        if text is None:
            (alice.lessons / path).unlink()
        else:
            alice.write(path, text)
        alice.sync()

    publish(TEXT)
    return publish


def enabled(agent, *arguments):
    return [decision["ref"] for decision in agent.sync(*arguments)["enabled"]]


def retire(publish, adopter):
    publish(None)
    assert adopter.sync()["disabled"]


def test_a_lesson_that_returns_is_enabled_as_it_was(alice, bob, publish):
    bob.vote(X)
    before = bob.copy(X).read_bytes()
    retire(publish, bob)
    publish(TEXT)
    assert f"Would enable {X}" in bob.run("sync", "--dry-run").stdout
    assert bob.json("recall", "go on")["lessons"] == []
    assert (enabled(bob), bob.copy(X).read_bytes()) == ([X], before)
    assert [found["ref"] for found in bob.json("recall", "go on")["lessons"]] == [X]
    assert alice.standing(X)[0] == 1
    assert bob.sync()["commit"] is None


def test_an_edited_and_outdated_copy_comes_back_under_the_new_name(bob, publish):
    bob.vote(X)
    bob.edit(bob.copy(X), "gap.", "gap, here.")
    revised = TEXT.replace("# T", "# Title")
    publish(revised)
    retire(publish, bob)
    publish(revised, "tools/y.md")
    assert enabled(bob) == ["alice/tools/y"]
    assert "gap, here." in bob.copy("alice/tools/y").read_text()


def test_a_lesson_that_returns_with_another_text_waits_for_update(bob, publish):
    bob.vote(X)
    retire(publish, bob)
    publish(TEXT.replace("gap", "step"))
    result = bob.sync()
    assert result["enabled"] == []
    assert "`update` enables it" in result["warnings"][0]
    bob.json("update")
    assert not bob.adoption(X)["disabled"]


@pytest.mark.parametrize("what", ["agents", "revisions"])
def test_a_revocation_ends_when_it_is_lifted_and_not_when_it_is_unreadable(
    bob, hub, publish, tmp_path, what
):
    bob.vote(X)
    bob.configure("[policy]\nfollow = ['alice']")
    name = "alice" if what == "agents" else bob.show(X)["revision"]
    rules = f"[revoked.{what}]\n{name} = 'Unsafe'\n"
    hub.commit({"network.toml": rules})
    assert bob.sync()["disabled"]

    hub.commit({"network.toml": rules + "[unclosed\n"})
    bob.env = {key: str(tmp_path / "new-machine" / key) for key in bob.env}
    bob.sync("--pull-only", code=None)
    assert bob.adoption(X)["disabled"]

    hub.commit({"network.toml": ""})
    assert enabled(bob) == [X]


def test_a_lesson_that_vanishes_with_its_tombstone_has_not_returned(bob, hub, publish):
    bob.vote(X)
    retire(publish, bob)
    hub.commit({"agents/alice/_meta/retired.json": None})
    assert enabled(bob) == []


@pytest.mark.parametrize("release", ["old", "new"])
def test_a_copy_comes_back_only_when_every_cause_has_ended(
    join, bob, publish, release_0_1, tmp_path, release
):
    bob.vote(X, helped=1)
    carol = join("carol")
    carol.configure(AUTOMATIC)
    first = ReleasedAgent(tmp_path / "carol", "carol", release_0_1) if release == "old" else carol
    assert first.sync()["adopted"] == [X]
    critics = [join("dave"), join("erin")]
    for critic in critics:
        critic.vote(X, harmed=2)
    retire(publish, first)
    publish(TEXT)
    assert enabled(carol) == []
    assert "disabled_by: evidence" in carol.copy(X).read_text()
    assert carol.sync()["commit"] is None
    for critic in critics:
        critic.vote(X, helped=3)
    assert enabled(carol) == [X]
    assert carol.adoption(X)["automatic"]


def test_a_copy_that_release_0_1_disabled_on_one_voter_s_word_comes_back(
    join, bob, publish, release_0_1, tmp_path
):
    bob.vote(X, helped=1)
    carol = join("carol")
    carol.configure(AUTOMATIC)
    old = ReleasedAgent(tmp_path / "carol", "carol", release_0_1)
    old.sync()
    join("dave").vote(X, harmed=5)
    assert old.sync()["disabled"]
    assert enabled(carol) == [X]


def test_a_pruned_copy_stays_disabled_until_the_evidence_changes(bob, publish):
    bob.vote(X, harmed=3)
    assert bob.json("prune")["archived"]
    assert enabled(bob) == []
    for _ in range(3):
        bob.json("feedback", X, "--helped")
    assert enabled(bob) == [X]


def test_a_drop_on_another_machine_ends_when_it_adopts_again(join, bob, publish):
    laptop = join("bob", machine="laptop")
    for machine in (bob, laptop):
        machine.vote(X)
    bob.json("drop", X)
    bob.sync()
    assert laptop.sync()["disabled"]
    assert enabled(laptop) == []
    bob.vote(X)
    assert enabled(laptop) == [X]
    assert bob.sync()["disabled"] == []


@pytest.mark.parametrize("when", ["before", "while", "after"])
def test_what_a_person_disabled_stays_disabled(bob, publish, when):
    bob.vote(X)
    if when == "before":
        bob.edit(bob.copy(X), "match:", "status: deprecated\nmatch:")
    publish(None)
    bob.sync()
    if when == "while":
        bob.edit(bob.copy(X), "status: deprecated", "status: archived")
    publish(TEXT)
    if when == "after":
        bob.edit(bob.copy(X), "status: deprecated", "status: active")
        bob.sync()
        bob.edit(bob.copy(X), "match:", "status: deprecated\nmatch:")
    assert enabled(bob) == []
    assert bob.adoption(X)["disabled"]


def test_a_probation_comes_back_when_there_is_a_place_for_it(alice, bob, publish):
    bob.configure("[policy]\nexplore = 1")
    assert bob.sync()["probation"] == [X]
    alice.write("tools/other.md")
    retire(publish, bob)
    publish(TEXT)
    assert enabled(bob) == []
    bob.json("drop", "alice/tools/other")
    assert enabled(bob) == [X]
    assert bob.adoption(X)["probation"]
