"""`--network-dir`"""

import base64

import pytest

from support.fleet import Agent, git, snapshot, write
from support.http import serve


@pytest.fixture
def agent(tmp_path):
    agent = Agent(tmp_path / "machine", "alice")
    agent.write("tools/x.md")
    return agent


@pytest.fixture
def clone(hub, tmp_path):
    git("clone", hub.path, "clone", cwd=tmp_path)
    return tmp_path / "clone"


def sync(agent, clone, *flags, code=0):
    return agent.sync("--agent", "alice", "--network-dir", clone, *flags, code=code)


def test_a_clean_clone_is_fast_forwarded(agent, clone, hub, bob):
    git("remote", "set-url", "origin", "../network.git", cwd=clone)
    assert sync(agent, clone)["warnings"] == []
    bob.publish("tools/y.md")
    sync(agent, clone, "--pull-only")
    assert git("rev-parse", "HEAD", "origin/main", cwd=clone).split() == [hub.tip] * 2
    assert (clone / "agents/bob/tools/y.md").is_file()


def test_a_clone_with_changes_is_left_alone_even_by_init_force(agent, clone):
    sync(agent, clone)
    write(clone / "agents/alice/tools/x.md", "mine")
    before = snapshot(clone / "agents")
    agent.write("tools/y.md")
    result = sync(agent, clone)
    assert result["published"] == ["alice/tools/y"]
    assert "uncommitted" in result["warnings"][0]
    sync(agent, clone, "--init", "--force")
    assert snapshot(clone / "agents") == before


def test_commits_in_the_clone_are_neither_pushed_nor_lost(agent, clone, hub):
    sync(agent, clone)
    git("commit", "--allow-empty", "-m", "Private", cwd=clone)
    agent.write("tools/y.md")
    assert sync(agent, clone)["warnings"]
    assert git("log", "-1", "--format=%s", cwd=clone) == "Private\n"
    assert "Private" not in hub.git("log")


@pytest.mark.parametrize("flags", [[], ["--init"], ["--init", "--force"], ["--list"]])
def test_a_folder_that_is_not_a_clone_is_refused_untouched(agent, clone, flags):
    folder = write(clone / "documents/precious.txt", "keep").parent
    before = snapshot(clone)
    assert "not a git clone" in sync(agent, folder, *flags, code=2)["error"]
    assert snapshot(clone) == before


def test_a_missing_clone_is_made_of_the_named_network(agent, hub, tmp_path):
    for flags in ([], ["--list"], ["--init"]):
        sync(agent, tmp_path / "new", *flags, code=2)
    sync(agent, tmp_path / "new", "--network", hub.path)
    assert (tmp_path / "new/agents/alice/tools/x.md").is_file()
    sync(agent, tmp_path / "new", "--network", tmp_path / "another.git", code=2)


def test_credentials_in_the_clones_settings_are_used(agent, clone, hub):
    with serve(hub.path, login="me:pw") as server:
        git("remote", "set-url", "origin", server.url, cwd=clone)
        header = f"Authorization: Basic {base64.b64encode(b'me:pw').decode()}"
        git("config", "http.extraheader", header, cwd=clone)
        assert sync(agent, clone)["commit"] == hub.tip
