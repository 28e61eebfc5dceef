"""A path that one command returns is accepted by every command, from any folder."""

from contextlib import chdir

import pytest

from lessonnet import Workspace
from lessonnet.errors import LessonnetError
from support.bench import bench
from support.fleet import Agent, Hub, write
from support.lessons import lesson, published, triggered

OWN = "lessons/tools/own.md"
DRAFT = "lessons/learned/draft.md"
COPY = "lessons/adopted/bob/tools/x.md"
EXPORTED = "exported/carol/tools/y.md"
LOG = "LOG.md"


@pytest.fixture
def alice(join, bob, monkeypatch):
    """An agent with a file of each kind, whose caches the API shares with the command line."""
    bob.publish("tools/x.md")
    alice = join("alice")
    alice.write("tools/own.md", triggered("rejected push", "Pull first."))
    alice.write("learned/draft.md", lesson("draft", "Do the draft.", "status: draft\n"))
    write(alice.root / EXPORTED, published("carol/tools/y"))
    alice.json(
        "fleet", "log", "--objective", "Add", "--outcome", "Done", "--lesson", "Test signs too."
    )
    alice.sync()
    alice.json("adopt", "bob/tools/x")
    for name, value in alice.env.items():
        monkeypatch.setenv(name, value)
    return alice


@pytest.fixture
def namesake(tmp_path):
    """Another workspace, which has a different file at each of the same paths."""
    other = Agent(tmp_path / "other", "other").init()
    for path in (OWN, DRAFT, COPY, EXPORTED, LOG):
        write(other.root / path, lesson("namesake", "Not this one."))
    return other


@pytest.mark.parametrize("place", ["no workspace", "a subfolder", "another workspace"])
def test_the_api_takes_the_paths_that_it_returns(alice, namesake, tmp_path, monkeypatch, place):
    folders = {
        "no workspace": tmp_path,
        "a subfolder": alice.lessons / "tools",
        "another workspace": namesake.root,
    }
    monkeypatch.chdir(folders[place])
    workspace = Workspace(alice.root)
    own = workspace.recall("a rejected push").lessons[0].path
    copy = workspace.status().adopted[0].path
    assert (own, copy) == (OWN, COPY)

    assert workspace.show(own).rule == workspace.review(own)[0].rule == "Pull first."
    assert workspace.feedback(own, "helped").ref == "alice/tools/own"
    assert workspace.export(tmp_path / "out", lesson=own).exported == ["alice/tools/own"]
    assert workspace.sync(overwrite=[own]).ok
    assert workspace.adopt(EXPORTED).adopted == ["carol/tools/y"]

    assert workspace.feedback(copy, "helped").ref == "bob/tools/x"
    assert workspace.update(copy).unchanged == ["bob/tools/x"]
    assert workspace.drop(copy, dry_run=True).ref == "bob/tools/x"
    assert workspace.show(workspace.fork(copy).path).ref == "alice/tools/x"

    assert workspace.prove(DRAFT, bench=bench(tmp_path, "case('a', 'the draft' in text)")).kept
    [draft] = workspace.learn(LOG).drafts
    assert workspace.accept(draft.path, DRAFT) == [draft.path, DRAFT]


def test_the_commands_take_them_in_a_subfolder(alice, tmp_path):
    root = alice.root
    alice.root = alice.lessons / "tools"  # where the commands run
    assert alice.json("recall", "a rejected push")["lessons"][0]["path"] == OWN
    assert alice.json("show", OWN)[0]["rule"] == alice.json("review", OWN)[0]["rule"]
    assert alice.json("feedback", OWN, "--helped")["ref"] == "alice/tools/own"
    exported = alice.json("export", "--lesson", OWN, "-o", tmp_path / "out")["exported"]
    assert exported == ["alice/tools/own"]
    alice.sync("--overwrite", OWN)
    assert alice.json("import", "--lesson", EXPORTED, "--review")[0]["ref"] == "carol/tools/y"
    assert alice.json("adopt", EXPORTED)["adopted"] == ["carol/tools/y"]
    assert alice.json("update", COPY)["unchanged"] == ["bob/tools/x"]
    assert alice.json("drop", COPY, "--dry-run")["ref"] == "bob/tools/x"
    assert alice.json("fork", COPY)["path"] == "lessons/tools/x.md"
    assert alice.json("prove", DRAFT, "--bench", bench(root, "case('a', 'the draft' in text)"))
    [draft] = alice.json("learn", "--from", LOG)
    assert alice.json("accept", draft["path"])["accepted"] == [draft["path"]]


@pytest.mark.parametrize(
    "command", [("export", "--lesson"), ("import", "--review", "--lesson"), ("learn", "--from")]
)
def test_a_path_that_is_in_neither_place_is_bad_usage(bob, command):
    error = bob.json(*command, "lessons/missing.md", code=2)["error"]
    assert "'lessons/missing.md' does not exist" in error


def test_a_file_in_the_working_directory_keeps_its_meaning(alice, namesake, tmp_path):
    workspace = Workspace(alice.root)
    for folder in (tmp_path / "plain", alice.root / "subfolder"):
        write(folder / EXPORTED, published("carol/tools/y", lesson(rule="This one.")))
        with chdir(folder):
            assert workspace.show(EXPORTED).rule == "This one."
    write(namesake.root / "tools/only-there.md", published("carol/tools/only-there"))
    with chdir(namesake.root):
        assert workspace.show("tools/only-there.md").ref == "carol/tools/only-there"
        with pytest.raises(LessonnetError, match="not one of this agent's drafts"):
            workspace.accept(namesake.root / DRAFT)


def test_the_path_of_a_copy_leads_to_the_network_that_it_came_from(alice, join, tmp_path):
    team = Hub(tmp_path / "team.git")
    join("dave", network=team.path).publish("tools/z.md")
    workspace = Workspace(alice.root)
    workspace.add_network("team", team.path)
    workspace.adopt("team:dave/tools/z")
    path = workspace.status().adopted[-1].path
    assert workspace.feedback(path, "helped").ref == "team:dave/tools/z"


def test_overwrite_takes_the_path_of_a_lesson_that_was_deleted(alice):
    alice.sync()
    (alice.root / OWN).unlink()
    assert alice.json("sync", "--overwrite", OWN)["retired"] == ["alice/tools/own"]
