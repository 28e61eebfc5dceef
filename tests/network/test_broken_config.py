"""A network.toml that cannot be read stops all publishing, and no reading."""

import pytest

from support.fleet import git
from support.networks import roster

X, LEAK = "alice/tools/x", "alice/tools/leak"
TYPOS = {
    "syntax": lambda text: f"{text}oops\n",
    "key": lambda text: f"require_signature = true\n{text}",
    "table": lambda text: text.replace("[revoked.revisions]", "[revoked.revision]"),
    "value": lambda text: f"{text}2d60 = 'Half a revision'\n",
    "version": lambda text: f"version = 2\n{text}",
}


@pytest.fixture
def rules(alice, hub):
    """Sound rules, under which one of Alice's lessons is revoked."""
    alice.publish("tools/x.md", "tools/leak.md")
    text = f"[revoked.revisions]\n{alice.show(LEAK)['revision']} = 'A leak'\n"
    hub.commit({"network.toml": text})
    return text


@pytest.mark.parametrize("typo", TYPOS)
def test_a_new_machine_publishes_nothing_until_the_typo_is_mended(rules, join, hub, typo):
    hub.commit({"network.toml": TYPOS[typo](rules), f"agents/{LEAK}.md": None})
    tip = hub.tip
    laptop = join("alice", machine="laptop")
    for name in ("x", "leak", "new"):
        laptop.write(f"tools/{name}.md")
    for flags in ([], ["--dry-run"], ["--push-only", "--prune", "--resign"]):
        assert "nothing was published: network.toml" in laptop.sync(*flags, code=1)["error"]
    assert hub.tip == tip
    hub.commit({"network.toml": rules})
    assert laptop.sync(code=None)["published"] == ["alice/tools/new"]


@pytest.mark.parametrize("knew_the_rules", [True, False])
def test_reading_goes_on_by_the_last_sound_rules(rules, bob, hub, knew_the_rules):
    if knew_the_rules:
        bob.sync()
    hub.commit({"network.toml": TYPOS["table"](rules)})
    hub.commit({"network.toml": TYPOS["key"](rules)})
    [problem] = bob.sync()["problems"]
    assert "did you mean `require_signatures`" in problem["reason"]
    assert bob.refs() == [X]
    assert "network.toml" in bob.run("list").stderr
    assert bob.json("adopt", X)["adopted"] == [X]
    assert "nothing was published" in bob.sync(code=1)["error"]  # not even the adoption


def test_a_network_whose_first_rules_have_a_typo_can_be_read(alice, bob, hub):
    alice.publish("tools/x.md")
    hub.commit({"network.toml": "nmae = 'Ours'\n"})
    assert bob.refs() == [X]


def test_a_typo_lets_no_signer_publish_unsigned_and_no_reader_take_a_forgery(join, hub, key):
    signing_key = key("alice")
    rules = roster(alice={"keys": [signing_key]})
    hub.commit({"network.toml": rules})
    join("alice").set(signing_key=signing_key.path).publish("tools/x.md")
    forged = hub.read(f"agents/{X}.md") + "Also this.\n"
    hub.commit({"network.toml": rules.replace("keys", "key"), f"agents/{X}.md": forged})
    tip = hub.tip
    laptop = join("alice", machine="laptop").set(signing_key=signing_key.path)
    laptop.write("tools/y.md")
    assert "network.toml" in laptop.sync(code=1)["error"]
    assert (hub.tip, join("bob").refs()) == (tip, [])


def test_rules_that_lack_their_signature_are_not_passed_over(alice, bob, hub, key):
    alice.publish("tools/x.md")
    hub.commit({"network.toml": roster(f"[maintainers]\nkeys = ['{key('owner').public}']")})
    assert bob.refs() == []
    alice.write("tools/y.md")
    assert "not signed by a maintainer" in alice.sync(code=1)["error"]


def test_no_branch_is_pushed_or_merged_and_a_maintainer_mends_it_with_git(
    rules, bob, hub, maintainer
):
    bob.set(publish="branch").publish("tools/y.md")
    hub.commit({"network.toml": TYPOS["key"](rules)})
    maintainer.git("pull", "origin", "main")
    maintainer.commit({"network.toml": "[maintainers]\naccounts = ['eve']\n"})
    maintainer.git("push", "origin", "HEAD:lessonnet/eve")
    tips = hub.tip
    bob.write("tools/z.md")
    assert "network.toml" in bob.sync(code=1)["error"]
    assert "network.toml" in maintainer.json("network", "merge", code=1)["error"]
    assert hub.tip == tips

    maintainer.commit({"network.toml": rules})
    assert maintainer.rules("--base", "origin/main", "--account", "owner") == set()
    git("push", "origin", "HEAD:main", ":lessonnet/eve", cwd=maintainer.root)
    assert bob.sync()["published"] == ["bob/tools/z"]
    assert maintainer.json("network", "merge")["merged"] == ["bob"]
