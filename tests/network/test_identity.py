import shutil

import pytest

from support.lessons import lesson, published
from support.networks import roster

REF = "alice/tools/x"
X = f"agents/{REF}.md"
MANIFEST = "agents/alice/_meta/manifest.json"


@pytest.fixture
def alice_key(key):
    return key("alice")


@pytest.fixture
def alice(join, hub, alice_key, bob):
    hub.commit({"network.toml": roster(alice={"keys": [alice_key]}, bob={})})
    alice = join("alice").set(signing_key=alice_key.path)
    alice.publish("tools/x.md")
    assert bob.sync()["problems"] == []
    return alice


def problems(reader):
    return " ".join(problem["reason"] for problem in reader.sync("--pull-only")["problems"])


@pytest.mark.parametrize(
    ("tamper", "reason"),
    [
        (lambda hub: {X: hub.read(X) + "Also this.\n"}, "changed after it was signed: tools/x.md"),
        (lambda hub: {"agents/alice/a/b.md": published("alice/a/b")}, "signed: a/b.md"),
        (lambda hub: {X: None}, "changed after it was signed"),
        (lambda hub: {MANIFEST: hub.read(MANIFEST) + " "}, "not signed by a key"),
        (lambda hub: {MANIFEST: None, f"{MANIFEST}.sig": None}, "newly unsigned"),
    ],
)
def test_a_tampered_directory_is_set_aside_until_its_author_mends_it(
    alice, bob, hub, tamper, reason
):
    signed = hub.read(X)
    hub.commit(tamper(hub))
    assert reason in problems(bob)
    assert bob.refs() == []
    alice.sync()
    assert (problems(bob), bob.refs(), hub.read(X)) == ("", [REF], signed)


def test_an_author_never_signs_a_strangers_file_unasked(alice, bob, hub):
    hub.commit({"agents/alice/a/b.md": published("alice/a/b"), f"{MANIFEST}.sig": None})
    assert "--resign" in alice.sync(code=1)["error"]
    alice.sync("--resign")
    assert problems(bob) == ""


def test_a_rollback_is_seen_even_with_the_cache_deleted(alice, bob, hub, maintainer):
    old = {path: hub.read(path) for path in hub.files()}
    alice.write("tools/x.md", lesson(rule="Better."))
    alice.sync()
    bob.sync()
    maintainer.git("pull", "origin", "main")
    maintainer.put(old)
    assert "signature" in maintainer.rules("--base", "HEAD")
    hub.commit(old)
    shutil.rmtree(bob.cache)
    assert "rolled back" in problems(bob)
    assert "set aside" in bob.json("adopt", REF, "--force", code=1)["held"][0]["reasons"][0]
    alice.sync()
    assert (problems(bob), bob.show(REF)["rule"]) == ("", "Better.")


def test_a_directory_cannot_be_replayed_in_another_network(alice, hub, join, alice_key):
    hub.commit({"network.toml": roster(alice={"keys": [alice_key]}).replace("test-", "other-")})
    assert "another network" in problems(join("carol"))


def test_keys_rotate(alice, bob, hub, key, alice_key):
    new = key("new")
    alice.set(signing_key=new.path).write("tools/y.md")
    assert "signing_key" in alice.sync(code=1)["error"]
    hub.commit({"network.toml": roster(alice={"keys": [alice_key, new]})})
    alice.sync()
    hub.commit({"network.toml": roster(alice={"keys": [new]})})
    assert (problems(bob), len(bob.refs())) == ("", 2)
    assert alice.sync()["commit"] is None


@pytest.mark.parametrize("what", ["agents", "revisions"])
def test_a_revocation_hides_a_lesson_and_disables_its_copies(alice, bob, hub, what):
    bob.json("adopt", REF)
    name = "alice" if what == "agents" else bob.show(REF)["revision"]
    hub.commit(
        {"network.toml": hub.read("network.toml") + f"[revoked.{what}]\n{name} = 'Unsafe'\n"}
    )
    [disabled] = bob.sync()["disabled"]
    assert "Unsafe" in disabled["reasons"][0]
    assert bob.refs() == []


def test_only_listed_operators_vote_and_each_once(join, hub):
    operators = {"alice": "a", "helper": "a", "b1": "b", "b2": "B", "c": "c"}
    hub.commit({"network.toml": roster(**{k: {"operator": v} for k, v in operators.items()})})
    alice = join("alice")
    alice.publish("tools/x.md")
    for name in ("helper", "b1", "b2", "c", "unlisted"):
        join(name).vote(REF, helped=4)
    assert alice.standing(REF) == (2, round((1 + 5 + 4) / (2 + 5 + 4), 3))


def test_a_signed_roster_cannot_be_changed_by_the_host(alice, bob, hub, maintainer, key):
    owner, thief = key("owner"), key("thief")
    maintainer.git("pull", "origin", "main")
    maintainer.put(
        {"network.toml": hub.read("network.toml") + f"[maintainers]\nkeys = ['{owner.public}']\n"}
    )
    assert maintainer.rules() == {"network-file"}
    maintainer.json("network", "sign", "--key", thief.path, code=1)
    assert maintainer.json("network", "sign", "--key", owner.path) == {"sequence": 1}
    maintainer.commit()
    maintainer.git("push", "origin", "HEAD:main")
    assert problems(bob) == ""

    hub.commit({"network.toml": roster(alice={"keys": [thief]})})
    assert "not signed by a maintainer" in problems(bob)
    assert bob.refs() == [REF]
    bob.sync("--repin")
    assert bob.refs() == []
