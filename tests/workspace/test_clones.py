"""Two clones of one workspace that adopt the same revision write the same bytes."""

import pytest

from support.fleet import Agent, git
from support.lessons import triggered
from support.released import ReleasedAgent

X = "alice/tools/x"
TEXT = triggered("go on", "Mind the gap.")


@pytest.fixture
def file(alice):
    file = alice.write("tools/x.md", TEXT)
    alice.sync()
    return file


def commit(agent):
    git("add", "--all", cwd=agent.root)
    git("commit", "-m", "Work", cwd=agent.root)


def clone(agent, machine):
    other = Agent(machine, agent.name)
    git("clone", agent.root, other.root, cwd=machine)
    return other


def test_a_pull_is_clean_though_the_evidence_moved_between_the_adoptions(
    alice, bob, file, tmp_path
):
    git("init", cwd=bob.root)
    commit(bob)
    laptop = clone(bob, tmp_path / "laptop")
    bob.vote(X)
    commit(bob)

    file.write_text(TEXT.replace("match:", "status: deprecated\nmatch:"))
    alice.sync()
    alice.edit(file, "deprecated", "active")
    alice.json("recall", "go on", "--session", "run")
    alice.json("outcome", "--session", "run", "--success")
    alice.vote(X, helped=2)
    for moved in ("confidence: 0.75", "success_rate: 1.0", "adoption_count: 1"):
        assert moved in alice.show(X)["text"]

    laptop.vote(X)
    assert laptop.copy(X).read_bytes() == bob.copy(X).read_bytes()
    commit(laptop)
    git("pull", "--rebase", cwd=laptop.root)
    assert laptop.sync()["warnings"] == []
    assert laptop.json("ledger", "verify")["ok"]


def test_an_earned_confidence_comes_from_the_network_even_for_an_outdated_copy(alice, bob, file):
    bob.configure("[recall]\nwithhold = 0")
    bob.vote(X)
    alice.vote(X, helped=2)
    for _ in ("current", "outdated"):
        bob.sync()
        assert bob.json("recall", "go on")["lessons"][0]["confidence"] == 0.75
        assert bob.adoption(X)["confidence"] == 0.75
        file.write_text(TEXT.replace("gap", "step"))
        alice.sync()


def test_clones_that_disable_a_copy_at_different_figures_write_the_same(join, bob, file):
    bob.vote(X, helped=1)
    clones = [join("carol", machine=name) for name in ("desk", "laptop")]
    for carol in clones:
        carol.configure("[policy]\nauto_adopt = true\nconfidence_above = 0.6\nadopters_above = 0")
        carol.sync()
    for name in ("dave", "erin"):
        join(name).vote(X, harmed=3)
    for carol in clones:
        join("fred", machine=f"fred-{carol.root.parent.name}").vote(X, harmed=1)
        assert carol.sync()["disabled"]
    assert clones[0].copy(X).read_bytes() == clones[1].copy(X).read_bytes()


@pytest.mark.parametrize("adopter", ["old", "new"])
def test_each_release_updates_the_other_s_copy(alice, bob, file, release_0_1, tmp_path, adopter):
    old = ReleasedAgent(tmp_path / "bob", "bob", release_0_1)
    first, second = (old, bob) if adopter == "old" else (bob, old)
    alice.edit(file, "match:", "status: active\nmatch:")
    alice.vote(X, helped=2)
    first.vote(X)
    assert not second.adoption(X)["edited"]
    alice.edit(file, "gap", "step")
    alice.sync()
    second.sync()
    assert second.json("update")["updated"] == [X]
    assert not first.adoption(X)["edited"]


def shared_files(agent):
    """The tracked files by name, but for the ledger's, which have one writer each."""
    names = git("ls-files", cwd=agent.root).splitlines()
    return {name: (agent.root / name).read_bytes() for name in names if "/ledger/" not in name}


@pytest.mark.parametrize("adopter", ["old", "new"])
def test_clones_stay_equal_and_pull_cleanly_through_a_lesson_s_life(
    alice, bob, file, release_0_1, tmp_path, adopter
):
    (ReleasedAgent(tmp_path / "bob", "bob", release_0_1) if adopter == "old" else bob).vote(X)
    git("init", cwd=bob.root)
    commit(bob)
    laptop = clone(bob, tmp_path / "laptop")
    branch = git("branch", "--show-current", cwd=bob.root).strip()
    revised = TEXT.replace("gap", "step")

    for path, text in [("x", revised), ("y", revised), ("y", None), ("y", revised)]:
        file.unlink(missing_ok=True)
        if text:
            file = alice.write(f"tools/{path}.md", text)
        alice.sync()
        for machine in (bob, laptop):
            machine.sync()
            machine.json("update")
            commit(machine)
            if text:
                alice.vote(f"alice/tools/{path}", helped=1)
        assert shared_files(laptop) == shared_files(bob)
        git("pull", "--rebase", cwd=laptop.root)
        git("pull", "--ff-only", laptop.root, branch, cwd=bob.root)

    for machine in (bob, laptop):
        assert machine.sync()["warnings"] == []
        assert git("status", "--porcelain", cwd=machine.root) == ""
    assert alice.standing("alice/tools/y")[0] == 1


def test_a_copy_that_followed_a_rename_equals_one_adopted_after_it(alice, bob, join, file):
    bob.vote(X)
    file.rename(file.with_name("y.md"))
    alice.sync()
    bob.sync()
    laptop = join("bob", machine="laptop")
    laptop.vote("alice/tools/y")
    assert laptop.copy("alice/tools/y").read_bytes() == bob.copy("alice/tools/y").read_bytes()
