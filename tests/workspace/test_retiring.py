"""Rule 5: tombstones, and one agent on several machines."""

import json
import shutil

import pytest

from support.fleet import git, reasons
from support.lessons import frontmatter, lesson
from support.schemas import validator

X, FILE = "alice/tools/x", "agents/alice/tools/x.md"


def tombstones(hub):
    stored = json.loads(hub.read("agents/alice/_meta/retired.json"))
    validator("retired").validate(stored)
    return stored["retired"]


@pytest.fixture
def laptop(alice, join):
    """A second machine of alice's, in step with the first on one lesson."""
    laptop = join("alice", machine="laptop")
    for machine in (alice, laptop):
        machine.write("tools/x.md", lesson())
        machine.sync()
    return laptop


@pytest.mark.parametrize(
    ("extra", "reason"),
    [(None, "deleted"), ("status: deprecated\n", "deprecated"), ("share: false\n", "unshared")],
)
def test_taking_a_lesson_back_publishes_a_tombstone_and_can_be_undone(alice, hub, extra, reason):
    file = alice.write("tools/x.md", lesson())
    alice.sync()
    created = frontmatter(hub.read(FILE))["network"]["created"]
    file.write_text(lesson(extra=extra)) if extra else file.unlink()
    assert alice.sync()["retired"] == [X]
    assert FILE not in hub.files()
    assert tombstones(hub)[X]["reason"] == reason
    assert alice.sync()["commit"] is None
    assert reason in alice.run("show", X, code=1).stderr

    file.write_text(lesson())
    assert alice.sync()["published"] == [X]
    assert tombstones(hub) == {}
    assert frontmatter(hub.read(FILE))["network"]["created"] == created


@pytest.mark.parametrize("rule", [None, "Edited as well."])
def test_a_rename_names_the_new_ref(alice, hub, rule):
    file = alice.write("tools/x.md", lesson())
    alice.sync()
    file.unlink()
    alice.write("git/y.md", lesson(rule=rule))
    result = alice.sync()
    assert (result["published"], result["retired"]) == (["alice/git/y"], [X])
    assert tombstones(hub)[X]["renamed_to"] == "alice/git/y"


def test_a_lesson_that_breaks_is_not_retired(alice, hub):
    alice.publish("tools/x.md")
    alice.write("tools/x.md", "---\nunclosed\n")
    assert alice.sync(code=1)["commit"] is None


@pytest.mark.parametrize(("total", "gone", "stops"), [(3, 3, False), (8, 4, False), (7, 4, True)])
def test_many_lessons_vanishing_needs_prune(alice, hub, total, gone, stops):
    alice.publish(*(f"tools/{n}.md" for n in range(total)))
    for n in range(gone):
        (alice.lessons / f"tools/{n}.md").unlink()
    if stops:
        tip = hub.tip
        assert "--prune" in alice.run("sync", code=1).stderr
        assert hub.tip == tip
    assert len(alice.sync(*["--prune"] * stops)["retired"]) == gone


def test_moving_a_whole_category_needs_no_prune(alice):
    alice.publish(*(f"tools/{n}.md" for n in range(6)))
    (alice.lessons / "tools").rename(alice.lessons / "git")
    assert len(alice.sync()["retired"]) == 6


def test_a_missing_or_different_folder_retires_nothing(alice, hub):
    alice.publish("tools/x.md")
    (alice.root / "other").mkdir()
    assert alice.sync("--lessons", "other")["retired"] == []
    shutil.rmtree(alice.lessons)
    assert "--prune" in alice.run("sync", code=1).stderr


def test_a_file_that_this_machine_never_had_is_not_a_deletion(alice, join, hub):
    alice.publish("tools/x.md")
    assert join("alice", machine="laptop").publish("tools/y.md")["retired"] == []
    assert alice.sync()["commit"] is None
    assert len(hub.files()) == 2


def test_a_stale_machine_does_not_undo_an_edit(alice, laptop, hub):
    alice.write("tools/x.md", lesson(rule="Newer."))
    alice.sync()
    assert "later revision" in reasons(laptop.sync())["lessons/tools/x.md"]
    assert "Newer." in hub.read(FILE)

    laptop.write("tools/x.md", laptop.run("show", X, "--raw").stdout)
    result = laptop.sync()
    assert (result["skipped"], result["commit"]) == ([], None)


def test_machines_do_not_fight_over_a_claim(alice, laptop):
    alice.write("tools/x.md", lesson(extra="confidence: 0.9\n"))
    assert alice.sync()["published"] == [X]
    assert laptop.sync()["commit"] is None


@pytest.mark.parametrize("change", ["edit", "delete"])
def test_an_unseen_revision_is_overwritten_only_on_request(alice, laptop, hub, change):
    alice.write("tools/x.md", lesson(rule="From the desktop."))
    alice.sync()
    file = laptop.write("tools/x.md", lesson(rule="From the laptop."))
    if change == "delete":
        file.unlink()
    assert "has not seen" in reasons(laptop.sync(code=1))["lessons/tools/x.md"]
    assert "From the desktop." in hub.read(FILE)
    result = laptop.sync("--overwrite", X)
    assert result["published" if change == "edit" else "retired"] == [X]


def test_a_stale_or_fresh_machine_does_not_revive_a_lesson(alice, laptop, join):
    (alice.lessons / "tools/x.md").unlink()
    alice.sync()
    fresh = join("alice", machine="fresh")
    fresh.write("tools/x.md", lesson())
    for machine in (laptop, fresh):
        assert "retired it" in reasons(machine.sync())["lessons/tools/x.md"]
    assert laptop.sync("--overwrite", "lessons/tools/x.md")["published"] == [X]
    assert alice.sync()["commit"] is None


def test_a_fresh_checkout_has_seen_the_revisions_in_its_history(alice, join):
    git("init", cwd=alice.root)
    for rule in ("First.", "Second."):
        alice.write("tools/x.md", lesson(rule=rule))
        git("add", "--all", cwd=alice.root)
        git("commit", "-m", rule, cwd=alice.root)
        if rule == "First.":
            alice.sync()
    assert ".lessonnet" not in git("ls-files", cwd=alice.root)
    shutil.rmtree(alice.root / ".lessonnet")
    assert alice.sync()["published"] == [X]


def test_work_is_published_again_after_the_network_is_rewound(alice, hub):
    alice.publish("tools/x.md", "tools/gone.md")
    old = hub.tip
    alice.write("tools/x.md", lesson(rule="Newer."))
    (alice.lessons / "tools/gone.md").unlink()
    first = alice.publish("tools/new.md")
    hub.git("update-ref", "refs/heads/main", old)
    again = alice.sync()
    assert (again["published"], again["retired"]) == (first["published"], first["retired"])


def test_files_of_ours_that_we_cannot_read_are_not_overwritten(alice, hub):
    alice.publish("tools/x.md", "tools/y.md")
    later = hub.read(FILE).replace('"1.0"', '"2.0"')
    hub.commit({FILE: later, "agents/alice/_meta/retired.json": '{"version": 2}'})
    (alice.lessons / "tools/y.md").unlink()
    result = alice.sync(code=1)
    assert result["commit"] is None
    assert all("upgrade lessonnet" in reason for reason in reasons(result).values())
    assert alice.sync("--overwrite", X, code=1)["published"] == [X]


def test_a_damaged_baseline_says_what_to_do(alice):
    alice.publish("tools/x.md")
    [baseline] = alice.root.glob(".lessonnet/local/baseline-*")
    baseline.write_text('{"version": 1, "lessons": [3]}')
    assert "Deleting it is safe" in alice.run("sync", code=1).stderr
    baseline.unlink()
    assert alice.sync()["commit"] is None


def test_an_edit_on_a_stale_machine_does_not_share_what_was_made_private(alice, laptop):
    alice.write("tools/x.md", lesson(extra="share: false\n"))
    alice.sync()
    laptop.write("tools/x.md", lesson(rule="Edited."))
    assert "retired it" in reasons(laptop.sync())["lessons/tools/x.md"]


@pytest.mark.parametrize(
    "text",
    [
        lesson(extra="  share: false\n"),
        lesson(extra="network:\n  share: false\n"),
        "<!-- markdownlint-disable -->\n" + lesson(extra="share: false\n"),
    ],
)
def test_a_misplaced_share_is_refused(alice, text):
    alice.write("tools/x.md", text)
    assert alice.sync(code=1)["published"] == []


def test_a_fresh_machine_does_not_restore_an_old_claim(alice, join):
    alice.write("tools/x.md", lesson(extra="confidence: 0.2\n"))
    alice.sync()
    fresh = join("alice", machine="fresh")
    fresh.write("tools/x.md", lesson(extra="confidence: 0.95\n"))
    assert "0.2" in reasons(fresh.sync())["lessons/tools/x.md"]


def test_a_lesson_with_no_file_here_is_listed_and_retired_on_request(alice, join):
    alice.publish("tools/x.md")
    fresh = join("alice", machine="fresh")
    assert fresh.json("status")["elsewhere"] == [X]
    assert fresh.sync("--overwrite", X)["retired"] == [X]


def test_naming_a_category_as_the_lessons_folder_renames_nothing(alice):
    alice.publish("tools/x.md")
    assert "--prune" in alice.sync("--lessons", "lessons/tools", code=1)["error"]
    assert "will stop" in alice.json("status", "--lessons", "lessons/tools")["warnings"][0]


def test_another_address_for_the_network_keeps_what_this_machine_knows(alice, hub):
    alice.publish("tools/x.md", "tools/y.md")
    alice.write("tools/x.md", lesson(rule="Edited."))
    (alice.lessons / "tools/y.md").unlink()
    result = alice.sync("--network", hub.path.as_uri())
    assert (result["published"], result["retired"]) == ([X], ["alice/tools/y"])


def test_a_move_over_two_syncs_is_a_rename(alice, hub):
    file = alice.write("tools/x.md", lesson())
    alice.sync()
    file.unlink()
    alice.sync()
    alice.write("tools/z.md", lesson())
    alice.sync()
    assert tombstones(hub)[X]["renamed_to"] == "alice/tools/z"
