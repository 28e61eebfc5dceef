"""What each release offered and wrote. Never edit tests/released/: make the code keep to it."""

import json
import shutil

import freeze
import pytest

from support.fleet import Agent, git

pytestmark = pytest.mark.parametrize(
    "release", sorted(freeze.RELEASED.iterdir()), ids=lambda it: it.name
)


def test_its_commands_flags_keys_and_api_are_all_still_there(release):
    assert set(json.loads((release / "surface.json").read_text())) - set(freeze.surface()) == set()


def test_its_network_and_workspace_open_whole(release, tmp_path):
    shutil.copytree(release, tmp_path / "machine")
    for step in (["init", "-b", "main"], ["add", "."], ["commit", "-m", "m"]):
        git(*step, cwd=tmp_path / "machine/network")
    reader = Agent(tmp_path / "machine", "reader")
    result = reader.sync()
    assert (result["commit"], result["problems"], result["warnings"]) == (None, [], [])
    assert reader.standing("author/general/push") == (1, 0.667)
    assert not reader.adoption("author/general/push")["edited"]
    assert "retired" in reader.json("show", "author/general/gone", code=1)["error"]
    assert reader.json("validate") == reader.json("validate", "../network") == []
    assert "is whole" in reader.run("ledger", "verify").stdout
    assert reader.json("outcome", "--session", "open", "--failure")["shown"] == [
        "reader/general/own"
    ]
    assert reader.json("learn", "--from", "LOG.md") == []
    assert reader.json("fleet", "who", "review")[0]["successes"] == 1
    assert reader.json("fleet", "baton")["next"] == ["Write more tests"]
    assert "lessons" not in {
        it["section"] for it in reader.json("fleet", "lock", "check", code=None)["drift"]
    }
    assert reader.json("bootcamp", "list")[0]["fail_to_pass"] == ["test_x.py::test_x"]
