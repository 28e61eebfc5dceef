import subprocess
import sys

import pytest

import lessonnet
from support.fleet import write
from support.lessons import lesson


def test_the_api_does_what_the_commands_do(tmp_path, hub):
    alice = lessonnet.Workspace.init(tmp_path / "a", agent="alice", network=hub.path)
    bob = lessonnet.Workspace.init(tmp_path / "b", agent="bob", network=hub.path)
    write(alice.root / "lessons/tools/x.md", lesson(rule="Quote paths."))
    assert alice.status().to_publish == alice.sync().published == ["alice/tools/x"]

    [found] = bob.search("quote")
    assert bob.lessons(agent="alice") == [found]
    assert bob.show(found.lesson_id).rule == "Quote paths."
    assert bob.review(found.ref)[0].valid
    assert bob.adopt(found.ref).adopted == alice.export(tmp_path / "out").exported
    with pytest.raises(lessonnet.UnknownLessonError):
        bob.show("nothing")
    with hub.offline(), pytest.raises(lessonnet.UnreachableError):
        bob.sync()


def test_every_public_name_loads():
    assert [getattr(lessonnet, name).__name__ for name in lessonnet.__all__] == lessonnet.__all__


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("import lessonnet.cli", {"click", "git", "yaml"}),
        ("lessonnet.Workspace().search('x')", {"git", "jsonschema", "rich"}),
        ("lessonnet.Workspace().sync()", {"jsonschema", "rich"}),
    ],
)
def test_slow_imports_wait_until_they_are_needed(alice, code, unwanted):
    alice.write("tools/x.md")
    lessonnet.Workspace(alice.root).sync()
    script = f"import sys, lessonnet; {code}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=alice.root, text=True)
    assert unwanted & set(loaded.split()) == set()
