import tomllib

import pytest

from lessonnet import UsageError, Workspace
from support.fleet import Agent, write
from support.lessons import lesson
from support.schemas import validator


def test_init_writes_settings_that_fit_the_schema_and_changes_them_only_by_force(alice):
    path = alice.root / "lessonnet.toml"
    alice.configure("# mine\ntimeout = 5")
    alice.json("init", "--agent", "alice")
    assert "--force" in alice.run("init", "--agent", "other", code=2).stderr
    alice.json("init", "--agent", "other", "--force")
    stored = tomllib.loads(path.read_text())
    validator("settings").validate(stored)
    assert (stored["version"], stored["agent"], stored["timeout"]) == (1, "other", 5)
    assert "# mine" in path.read_text()


def test_settings_are_found_upward_and_their_paths_start_at_the_workspace(tmp_path, hub):
    text = 'agent = "alice"\r\nnetwork = "../network.git"\r\n'
    write(tmp_path / "ws/lessonnet.toml", text.encode("utf-8-sig"))
    write(tmp_path / "ws/lessons/tools/x.md", lesson())
    assert Workspace(tmp_path / "ws/lessons/tools").sync().published == ["alice/tools/x"]
    assert Workspace(tmp_path / "ws", agent="bob").sync().published == ["bob/tools/x"]


def test_state_stays_with_the_lessons_wherever_the_command_runs(tmp_path, hub):
    file = write(tmp_path / "agent/lessons/tools/x.md", lesson())
    flags = ("--agent", "alice", "--network", hub.path, "--lessons", file.parents[1])
    Agent(tmp_path / "here", "alice").sync(*flags)
    file.write_text(lesson(rule="Newer."))
    assert Agent(tmp_path / "there", "alice").sync(*flags)["published"] == ["alice/tools/x"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("agent = alice", "line 1"),
        ('netwrok = "x"', "did you mean `network`"),
        ("agent = 3", "must be text"),
        ('agent = "My Bot"', "try 'my-bot'"),
        ("timeout = nan", "`nan`"),
        ("auto_adopt = true", r"put it under \[policy\]"),
        ('[policy]\nfollow = "bob"', "`policy.follow` must be a list"),
        ("[policy]\nconfidence_above = 90", "maximum of 1"),
        ("agent = 2026-01-01", "must be text"),
        ("version = 2\nnew = 1", "upgrade lessonnet"),
        ('network = "--upload-pack=x"', "not a git URL"),
        ("a = " + "[" * 9000, "nesting"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_settings_name_the_cause(tmp_path, text, cause):
    write(tmp_path / "lessonnet.toml", text)
    with pytest.raises(UsageError, match=cause):
        Workspace(tmp_path)
