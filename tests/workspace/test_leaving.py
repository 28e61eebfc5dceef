"""`network remove`"""

import pytest

from lessonnet import Workspace
from support.fleet import Hub, reasons, snapshot, write
from support.lessons import lesson, triggered

THEIRS = "team:bob/tools/x"


@pytest.fixture
def team(tmp_path):
    return Hub(tmp_path / "team.git")


@pytest.fixture
def alice(join, team):
    """She has adopted three of the team's lessons, and published two of her own there."""
    bob = join("bob", network=team.path)
    bob.write("tools/x.md", triggered("rejected push", "Pull before you push."))
    bob.publish("tools/edited.md", "tools/broken.md")
    alice = join("alice")
    alice.configure("# Ours.\n[recall]\nwithhold = 0")
    alice.json("network", "add", "team", team.path, "--publish", "direct")
    alice.configure("[networks.team.policy]\nauto_adopt = true")
    alice.write("tools/private.md", lesson("p", extra="share: [team]\n"))
    alice.write("tools/both.md", lesson("b", extra="share: [team, default]\n"))
    for slug in ("x", "edited", "broken"):
        alice.json("adopt", f"team:bob/tools/{slug}", "--force")
    alice.sync()
    return alice


def test_the_copies_and_the_cache_go_and_local_edits_are_saved(alice, team):
    alice.edit(alice.copy("@team/bob/tools/edited"), "Do ", "Never do ")
    write(alice.copy("@team/bob/tools/broken"), "My notes\n")
    assert "Pull before" in alice.run("recall", "a rejected push").stdout
    assert len(list(alice.cache.rglob("mirror.git"))) == 2
    with team.offline():
        result = alice.json("network", "remove", "Team")
    assert result["removed"] == ["team:bob/tools/broken", "team:bob/tools/edited", THEIRS]
    broken, edited = ((alice.root / path).read_text() for path in result["backups"])
    assert (broken, "Never do" in edited) == ("My notes\n", True)
    assert not (alice.lessons / "adopted/@team").exists()
    assert "Pull before" not in alice.run("recall", "a rejected push").stdout
    assert len(list(alice.cache.rglob("mirror.git"))) == 1
    settings = (alice.root / "lessonnet.toml").read_text()
    assert "# Ours." in settings
    assert "networks" not in settings


def test_own_lessons_stay_where_they_are_and_reach_no_other_network(alice, hub, team):
    own, tip = snapshot(alice.lessons / "tools"), team.tip
    result = alice.json("network", "remove", "team")
    assert result["published"] == ["team:alice/tools/both", "team:alice/tools/private"]
    assert result["waiting"] == ["lessons/tools/both.md", "lessons/tools/private.md"]
    assert (snapshot(alice.lessons / "tools"), team.tip) == (own, tip)
    alice.edit(alice.lessons / "tools/both.md", "Do ", "Always do ")
    synced = alice.sync()
    assert (synced["published"], synced["retired"]) == (["alice/tools/both"], [])
    assert "another network" in reasons(synced)["lessons/tools/private.md"]
    assert hub.files() == ["agents/alice/tools/both.md"]
    alice.run("validate")
    alice.write("tools/typo.md", lesson("t", extra="share: [taem]\n"))
    assert "unknown network" in reasons(alice.sync(code=1))["lessons/tools/typo.md"]


def test_adding_it_again_retires_nothing_and_holds_nothing_against_a_lesson(alice, team):
    assert alice.standing(THEIRS)[0] == 1
    alice.json("network", "remove", "team")
    alice.sync()
    alice.json("network", "add", "team", team.path, "--publish", "direct")
    result = alice.sync()
    assert (result["published"], result["retired"]) == ([], [])
    assert alice.standing(THEIRS)[0] == 0
    assert "drop" not in {entry["kind"] for entry in alice.ledger()}


def test_a_dry_run_tells_the_same_and_changes_nothing(alice):
    before = snapshot(alice.root)
    assert "Would remove team" in alice.run("network", "remove", "team", "--dry-run").stdout
    planned = alice.json("network", "remove", "team", "--dry-run")
    assert snapshot(alice.root) == before
    assert alice.json("network", "remove", "team") == planned


def test_only_an_added_network_can_be_removed(alice):
    assert "init --force" in alice.json("network", "remove", "default", code=2)["error"]
    assert "has added team" in alice.json("network", "remove", "taem", code=2)["error"]


@pytest.mark.parametrize(
    "text",
    [
        "networks = { a = { url = 'a.git' }, b = { url = 'b.git' } }\n",
        "networks.a.url = 'a.git'\nnetworks.b.url = 'b.git'\nnetworks.a.publish = 'direct'\n",
        "\ufeff[networks.a]\r\nurl = 'a.git'\r\n[recall]\r\n[networks.b]\r\nurl = 'b.git'\r\n"
        "[hooks]\r\n[networks.a.policy]\r\nexplore = 1\r\n",
    ],
)
def test_the_other_networks_stay_however_the_file_is_written(tmp_path, text):
    write(tmp_path / "lessonnet.toml", text)
    workspace = Workspace(tmp_path, network="a")
    workspace.remove_network("a")
    assert [network.name for network in workspace.status().networks] == ["default", "b"]
