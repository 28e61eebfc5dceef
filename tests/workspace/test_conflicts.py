import pytest

from support.fleet import held
from support.lessons import lesson

X = "alice/tools/x"


def rule(text, *keywords):
    return f"---\nmatch:\n  keywords: {list(keywords)}\n---\n## Rule\n{text}\n"


SQUASH = rule("Squash the commits of a pull request when merging it.", "squash", "merge button")
NO_SQUASH = rule("Never squash the commits of a pull request.", "squash", "history")


@pytest.mark.parametrize(
    ("mine", "theirs", "kind"),
    [
        (SQUASH, NO_SQUASH, "contradiction"),
        (rule("Indent YAML with 2 spaces."), rule("Indent YAML with 4 spaces."), "contradiction"),
        (rule("Use tabs, not spaces."), rule("Use spaces, not tabs."), "contradiction"),
        (rule("Lint before you commit."), rule("Lint after you commit."), "contradiction"),
        (SQUASH, SQUASH, "duplicate"),
        (SQUASH, rule("When merging a pull request, squash its commits."), "duplicate"),
        (rule("提交之前先运行测试"), rule("提交之前先运行测试。"), "duplicate"),
        (SQUASH, rule("Write the squash commit's message by hand.", "squash"), "overlap"),
        (SQUASH, rule("Never give an image an empty alt text.", "alt text"), None),
    ],
)
def test_kinds(alice, bob, mine, theirs, kind):
    alice.write("tools/x.md", theirs)
    alice.sync()
    bob.write("git/mine.md", mine)
    [review] = bob.json("review", X)
    assert [(found["kind"], found["local"]) for found in review["conflicts"]] == [
        (kind, "lessons/git/mine.md")
    ] * bool(kind)
    assert review["nearest"] == ["lessons/git/mine.md"]
    assert bob.json("adopt", X, code=int(bool(kind)))["adopted"] == [X] * (not kind)


def test_review_sets_the_rules_side_by_side_and_force_overrides(alice, bob, join):
    alice.write("tools/x.md", NO_SQUASH)
    alice.sync()
    carol = join("carol")
    carol.write("git/squash.md", SQUASH)
    carol.sync()
    for n in range(5):
        bob.write(f"tools/{n}.md")
    bob.write("tools/old.md", SQUASH.replace("match", "status: deprecated\nmatch"))
    bob.json("adopt", "carol/git/squash")
    [review] = bob.json("review", X)
    [conflict] = review["conflicts"]
    assert conflict["shared_triggers"] == ["squash"]
    assert len(review["nearest"]) == 3
    assert review["nearest"][0] == conflict["local"] == "lessons/adopted/carol/git/squash.md"
    lines = bob.run("review", X).stdout.splitlines()
    assert any("Never squash" in line and "| Squash the" in line for line in lines)
    assert bob.json("adopt", X, "--force")["adopted"] == [X]
    assert "forced, though it contradicts" in bob.ledger()[-1]["reasons"][1]


def test_in_a_batch_rivals_are_both_held_and_one_duplicate_is_taken(alice, bob):
    for name, text in {"a": SQUASH, "b": NO_SQUASH, "c": lesson(), "d": lesson()}.items():
        alice.write(f"tools/{name}.md", text)
    alice.sync()
    assert all(review["conflicts"][0]["in_batch"] for review in bob.json("review", "--all"))
    result = bob.json("adopt", "--all", code=1)
    assert result["adopted"] == ["alice/tools/c"]
    assert list(held(result)) == ["alice/tools/a", "alice/tools/b", "alice/tools/d"]


def test_a_lesson_does_not_conflict_with_itself(alice, bob):
    alice.publish("tools/x.md")
    bob.json("adopt", X)
    for agent, name in ((bob, X), (alice, X), (alice, "lessons/tools/x.md")):
        assert agent.json("review", name)[0]["conflicts"] == []


@pytest.mark.parametrize("character", ["\U000e0041", "\u202e"])
def test_a_hidden_character_is_blocked_with_its_position(alice, bob, character):
    alice.write("tools/x.md", lesson(rule=f"Be{character} kind."))
    assert "will block" in alice.sync()["warnings"][0]
    line = bob.show(X)["text"].split("\n").index(f"Be{character} kind.") + 1
    reason = held(bob.json("adopt", X, "--force", code=1))[X]
    assert f"line {line}, column 3: the invisible character U+{ord(character):04X}" in reason
    assert character not in bob.run("review", X, code=1).output
