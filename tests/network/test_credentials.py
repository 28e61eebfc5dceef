"""A credential in a network's address."""

import pytest

from lessonnet import Workspace
from support.fleet import Agent

TOKEN = "ghp_" + "Zq8r2LmX0vT5kB7nW3yC9dF1hJ4sP6aE2uGi"


def address(login):
    return f"https://{login}@forge.invalid/team/lessons.git"


@pytest.mark.parametrize("login", [TOKEN, f"oauth2:{TOKEN}", "me:hunter2", ":p@ss"])
def test_it_is_warned_of_and_reported_but_never_shown(tmp_path, login):
    agent = Agent(tmp_path / "machine", "alice")
    results = [
        agent.run("init", "--agent", "alice", "--network", address(login)),
        agent.run("network", "add", "team", address(login) + "2"),
    ]
    assert all("holds a credential" in result.stderr for result in results)
    findings = agent.json("validate", code=1)
    lines = (agent.root / "lessonnet.toml").read_text().splitlines()
    assert [(it["rule"], it["path"]) for it in findings] == [("secret", "lessonnet.toml")] * 2
    assert all(login in lines[it["line"] - 1] for it in findings)
    secret = login.split(":")[-1]
    assert secret not in str(findings) + "".join(result.output for result in results)


def test_it_is_reported_beside_a_typo_unless_it_is_allowed(alice):
    alice.configure(f"frok = '{address(TOKEN)}'")
    assert {it["rule"] for it in alice.json("validate", code=1)} == {"secret", "settings"}
    alice.edit(alice.root / "lessonnet.toml", "frok", "# lessonnet: allow-secret ")
    alice.configure(f"# {address('me:hunter2')} lessonnet: allow-secret")
    assert alice.json("validate") == []


@pytest.mark.parametrize(
    "url", [address("my-team"), "git@forge.invalid:a/b.git", "ssh://git@forge.invalid:22/a/b.git"]
)
def test_a_users_name_is_no_credential(tmp_path, url):
    agent = Agent(tmp_path / "machine", "alice")
    assert agent.run("init", "--agent", "alice", "--network", url).stderr == ""
    assert agent.json("validate") == []


def test_a_program_is_warned_too(tmp_path):
    with pytest.warns(UserWarning, match="holds a credential"):
        workspace = Workspace.init(tmp_path, agent="alice", network=address(TOKEN))
    with pytest.warns(UserWarning, match="holds a credential"):
        workspace.add_network("team", address(TOKEN) + "2")
