"""An adoption is withdrawn when somebody decides it, not when git shows another moment."""

import pytest

from support.clones import Clone
from support.lessons import lesson

X, Y = "alice/tools/x", "alice/tools/y"


@pytest.fixture
def ada(alice, hub, tmp_path):
    """The branch `old` has a copy of x. Since then main has adopted y."""
    alice.write("tools/x.md", lesson("X", "Do pin each version."))
    alice.write("tools/y.md", lesson("Y", "Do quote every path."))
    alice.sync()
    ada = Clone.first(tmp_path / "ada", "ada", hub.path)
    ada.vote(X)
    ada.commit()
    ada.git("branch", "old")
    ada.vote(Y)
    ada.commit()
    return ada


def assert_untouched(ada, hub):
    """Sync, check that neither the network nor the work tree changes, and return the warnings."""
    before = hub.tip, ada.git("status", "--porcelain")
    result = ada.sync()
    assert (hub.tip, ada.git("status", "--porcelain")) == before, result
    return " ".join(result["warnings"])


@pytest.mark.parametrize(
    "command", ["switch old", "reset --hard old", "sparse-checkout set --no-cone /* !y.md"]
)
def test_a_copy_that_git_took_away_stays_adopted(ada, hub, command):
    ada.git(*command.split())
    assert f"lessonnet drop {Y}" in assert_untouched(ada, hub)


def test_the_command_that_is_named_drops_it(ada, alice):
    ada.git("switch", "old")
    ada.sync()
    ada.json("drop", Y)
    assert ada.sync()["warnings"] == []
    assert alice.standing(Y)[0] == 0


@pytest.mark.parametrize("later", ["update", "drop"])
def test_an_older_branch_does_not_undo_a_later_decision(ada, alice, hub, later):
    alice.edit(alice.lessons / "tools/x.md", "pin", "lock")
    alice.sync()
    ada.configure("[policy]\nfollow = ['alice']\nexplore = 3")
    ada.commit()
    ada.git("branch", "--force", "old")
    if later == "drop":
        ada.json("drop", X)
    ada.sync()
    ada.commit()
    for branch in ("old", "main"):
        ada.git("switch", branch)
        assert_untouched(ada, hub)


def test_the_policy_writes_no_copy_that_would_block_the_way_back(ada, hub):
    ada.git("switch", "old")
    ada.configure("[policy]\nauto_adopt = true\nconfidence_above = 0\nexplore = 3")
    assert_untouched(ada, hub)
    ada.git("switch", "main")


@pytest.mark.parametrize("edited", [False, True])
def test_a_deletion_drops_it_once_it_is_committed(ada, alice, hub, edited):
    if edited:
        ada.edit(ada.copy(Y), "quote", "escape")
        ada.sync()
        ada.commit()
    ada.copy(Y).unlink()
    assert_untouched(ada, hub)
    ada.commit()
    ada.sync()
    assert "drop" in [entry["kind"] for entry in ada.ledger()]
    assert alice.standing(Y)[0] == 0


def test_a_revoked_copy_is_disabled_on_any_branch(ada, alice, hub):
    hub.commit({"network.toml": f'[revoked.revisions]\n"{alice.show(X)["revision"]}" = "Bad"\n'})
    ada.sync()
    ada.commit()
    ada.git("switch", "old")
    assert [decision["ref"] for decision in ada.sync()["disabled"]] == [X]


def test_the_copies_wait_for_a_bisect_to_end(ada, alice, hub):
    (alice.lessons / "tools/y.md").unlink()
    alice.sync()
    ada.git("bisect", "start")
    assert "middle of a bisect" in assert_untouched(ada, hub)
    ada.git("bisect", "reset")
    assert [decision["ref"] for decision in ada.sync()["disabled"]] == [Y]


def test_a_committed_deletion_drops_the_last_copies_too(ada, alice):
    ada.git("rm", "-r", "lessons")
    ada.commit()
    assert not ada.lessons.exists()
    ada.sync()
    assert alice.standing(X)[0] == alice.standing(Y)[0] == 0


def test_a_fresh_clone_carries_out_a_committed_deletion_once(ada, alice, hub, tmp_path):
    ada.copy(Y).unlink()
    ada.commit()
    ada.clone(tmp_path / "first").sync()
    assert (alice.standing(X)[0], alice.standing(Y)[0]) == (1, 0)
    for later in (ada.clone(tmp_path / "second"), ada):
        assert assert_untouched(later, hub) == ""
        assert later.json("status")["warnings"] == []


@pytest.mark.parametrize("change", ["revised", "renamed", "retired"])
def test_a_change_that_waits_for_an_abandoned_branch_names_it(ada, alice, hub, change):
    ada.configure("[policy]\nfollow = ['alice']")
    ada.commit()
    file = alice.lessons / "tools/x.md"
    if change == "revised":
        alice.edit(file, "pin", "lock")
    elif change == "renamed":
        file.rename(file.with_name("z.md"))
    else:
        file.unlink()
    alice.sync()
    ada.git("switch", "--create", "abandoned")
    ada.sync()
    ada.commit()
    ada.git("switch", "main")
    assert assert_untouched(ada, hub) == (
        f"changes to {X} wait, because branch abandoned has a later copy; "
        "sync there, or merge or delete it"
    )
    ada.git("branch", "-D", "abandoned")
    ada.sync()
    assert "lessons/adopted/alice/tools/x.md" in ada.git("status", "--porcelain")


def test_many_missing_copies_make_one_warning(ada, alice, hub):
    alice.publish("tools/a.md", "tools/b.md", "tools/c.md")
    ada.sync()
    ada.json("adopt", "--force", "alice/tools/a", "alice/tools/b", "alice/tools/c")
    ada.sync()
    ada.commit()
    ada.git("switch", "old")
    assert assert_untouched(ada, hub).startswith("4 adopted copies are missing")
    assert len(ada.json("status")["warnings"]) == 4
