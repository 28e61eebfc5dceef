"""`config`: reading and changing one setting."""

import tomllib

import pytest

from lessonnet import Workspace
from lessonnet.protocol.schemas import load_schema
from lessonnet.workspace.setting_keys import schema_of
from support.authors import Author
from support.fleet import snapshot, write

COMMENTED = '# Mine.\nagent = "pat"  # short\n\n[recall]\n# Tokens.\nbudget = 300  # enough\n'


@pytest.fixture
def pat(tmp_path):
    return Author(tmp_path / "pat", "pat")


def value(person, *arguments):
    return person.json("config", *arguments)["value"]


@pytest.mark.parametrize(
    ("key", "typed", "stored"),
    [
        ("recall.withhold", "0", 0),
        ("recall.withhold", ".5", 0.5),
        ("hooks.sync", "Off", False),
        ("hooks.check", 'make "test" # all\n[x]', 'make "test" # all\n[x]'),
        ("recall.role", "123", "123"),
        ("publish", "Never", "never"),
        ("policy.block_agents", "eve, 007", ["eve", "007"]),
        ("policy.block_agents", "", []),
        ("loop.editable", '["a,b"]', ["a,b"]),
        ("models.loop.command", "my-model -p", "my-model -p"),
        ("networks.team.url", "git@forge.invalid:a/b.git", "git@forge.invalid:a/b.git"),
    ],
)
def test_a_value_is_read_as_the_settings_type(pat, key, typed, stored):
    assert value(pat, key, typed) == value(pat, key) == stored
    found = tomllib.loads(pat.settings.read_text())
    for name in key.split("."):
        found = found[name]
    assert found == stored


def test_every_setting_of_the_schema_can_be_read(alice):
    alice.configure('[networks.team]\nurl = "/nowhere"\n[models.loop]\ncommand = "x"')
    workspace = Workspace(alice.root)
    pending = [*load_schema("settings")["properties"], "networks.team"]
    unset = set()
    for key in pending:
        pending += [f"{key}.{name}" for name in schema_of(key).get("properties", ())]
        if workspace.config(key).value is None:
            unset.add(key)
    assert "policy.confidence_above" in pending
    assert not unset & set(load_schema("settings")["properties"]) - {"fork", "signing_key"}


def test_reading_gives_the_default_and_unset_brings_it_back(pat):
    assert pat.run("config", "policy.max_per_run").stdout == "10\n"
    assert pat.run("config", "hooks.check").stdout == ""
    assert value(pat, "policy.max_per_run", "3") == 3
    assert "policy.max_per_run = 3\n" in pat.run("config", "policy").stdout
    assert value(pat, "policy.max_per_run", "--unset") == 10


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_comments_and_line_ends_are_kept(pat, line_end):
    write(pat.settings, "\ufeff" + COMMENTED.replace("\n", line_end))
    value(pat, "recall.budget", "500")
    assert (
        pat.settings.read_bytes()
        == COMMENTED.replace("300", "500").replace("\n", line_end).encode()
    )
    value(pat, "timeout", "5")
    assert tomllib.loads(pat.settings.read_text())["timeout"] == 5


@pytest.mark.parametrize(
    "layout", ["recall = {budget = 1}", "recall.budget = 1\nhooks.sync = true"]
)
def test_any_layout_of_a_table_takes_a_new_key(pat, layout):
    write(pat.settings, f'{layout}\nagent = "pat"\n')
    value(pat, "recall.withhold", "0")
    value(pat, "policy.explore", "2")
    stored = tomllib.loads(pat.settings.read_text())
    assert (stored["agent"], stored["recall"]) == ("pat", {"budget": 1, "withhold": 0})


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("recall.withold", "0"), "did you mean `withhold`"),
        (("withhold",), "put it under [recall]"),
        (("recall.budget.x", "1"), "not a setting"),
        (("", "1"), "not a setting"),
        (("recall.withhold", "2"), "maximum"),
        (("recall.withhold", "-1"), "minimum"),
        (("recall.withhold", "nan"), "nan"),
        (("recall.budget", "1\nagent = 'eve'"), "whole number"),
        (("recall", "1"), "a table"),
        (("hooks.sync", "maybe"), "true or false"),
        (("hooks.check", "\udcff"), "UTF-8"),
        (("hooks.check", "--usnet"), "KEY VALUE"),
        (("agent", "Pat Smith"), "pat-smith"),
        (("network", "-oProxyCommand=x"), "not a git URL"),
        (("models.loop.url", "http://localhost:1"), "set them together"),
        (("networks.team.publish", "direct"), "url"),
    ],
)
def test_a_bad_key_or_value_is_refused_and_changes_nothing(pat, arguments, message):
    before = pat.settings.read_bytes()
    assert message in pat.json("config", *arguments, code=2)["error"]
    assert pat.settings.read_bytes() == before


def test_a_file_with_faults_is_mended_one_key_at_a_time(pat):
    sound = "share_all = true\n" + COMMENTED
    write(pat.settings, "hooks = 1\n" + sound.replace("300", '"many"') + "withold = 0\n")
    before = pat.settings.read_bytes()
    assert "whole number" in pat.json("config", "recall.budget", "lots", code=2)["error"]
    assert "a table" in pat.json("config", "hooks.sync", "true", code=2)["error"]
    assert pat.settings.read_bytes() == before
    assert "a fault remains" in pat.json("config", "hooks", "--unset", code=2)["error"]
    assert "`withhold`" in pat.json("config", "recall.budget", "300", code=2)["error"]
    assert "publish every lesson" in pat.run("config", "recall.withold", "--unset").stderr
    assert pat.settings.read_text() == sound


def test_a_file_that_is_not_toml_is_left_for_an_editor(pat):
    write(pat.settings, "agent = pat\n")
    assert "line 1" in pat.json("config", "agent", "pat", code=2)["error"]
    assert pat.settings.read_text() == "agent = pat\n"


def test_trust_does_not_follow_to_another_network_unremarked(pat, hub):
    assert not pat.run("config", "network", hub.path).stderr
    value(pat, "policy.trust", "*")
    assert "unreviewed" in pat.run("config", "network", "../other.git").stderr


def test_a_table_is_set_whole(pat):
    value(pat, "models.loop", '{url = "http://localhost:1", model = "m"}')
    assert value(pat, "models.loop.model", "n") == "n"
    assert value(pat, "models.loop", "--unset") is None


def test_a_change_that_no_command_could_load_is_taken_back(pat, hub):
    value(pat, "network", hub.path)
    assert "same address" in pat.json("config", "networks.team.url", hub.path, code=2)["error"]
    assert value(pat, "networks") == {}


def test_it_is_the_persons_settings_and_paths_start_where_they_stand(pat):
    write(pat.root / "lessonnet.toml", "[recall]\nbudget = 1")
    before = snapshot(pat.root)
    assert value(pat, "recall.budget") != 1
    assert value(pat, "network", "../team.git") == str(pat.machine / "team.git")
    assert value(pat, "signing_key", "key") == str(pat.root / "key")
    assert snapshot(pat.root) == before


def test_a_password_is_not_shown_and_sharing_everything_is_warned_of(pat):
    result = pat.run("config", "network", "https://pat:hunter2hunter2@forge.invalid/a.git")
    assert "credential" in result.stderr
    assert "hunter2" not in result.output + pat.run("config", "network").output
    assert value(pat, "share_all", "--unset") is False
    assert "publish every lesson" in pat.run("config", "share_all", "true").stderr
