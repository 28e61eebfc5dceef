"""Free text is scrubbed on its way into the ledger, a record or a copy."""

import json

import pytest

from lessonnet.workspace.ledger.store import Ledger
from support.lessons import frontmatter, token

X = "alice/tools/x"
TYPED = "ran sshpass -p hunter2 ssh box in /home/sam/app"
SCRUBBED = "ran sshpass -p *** ssh box in ~/app"


@pytest.fixture(autouse=True)
def adopted(alice, bob):
    alice.publish("tools/x.md")
    bob.vote(X)


def published_notes(hub):
    [path] = [path for path in hub.files() if "bob/_meta/records" in path]
    [vote] = json.loads(hub.read(path))["votes"]
    return [note["text"] for note in vote["notes"]]


def test_feedback_reaches_the_network_without_the_password_or_the_home_folder(bob, hub):
    bob.json("feedback", X, "--harmed", "--reason", TYPED)
    bob.sync()
    assert bob.ledger()[-1]["reason"] == SCRUBBED
    assert published_notes(hub) == [SCRUBBED]


def test_a_reason_that_fits_as_typed_or_once_scrubbed_is_taken(bob, hub):
    bob.json("feedback", X, "--helped", "--reason", "token=q ".ljust(280, "x"))
    bob.json("feedback", X, "--helped", "--reason", "/home/sam/".ljust(288, "x"))
    bob.sync()
    assert published_notes(hub) == ["token=*** ".ljust(280, "x"), "~/".ljust(280, "x")]


def test_the_reason_for_a_drop_is_scrubbed(bob):
    bob.json("drop", X, "--reason", f"{TYPED} with {token()}")
    assert bob.ledger()[-1]["reasons"] == [f"{SCRUBBED} with ghp_***"]


def test_the_reason_that_a_copy_is_disabled_for_is_scrubbed(bob, hub):
    hub.commit({"network.toml": f'[revoked.agents]\nalice = "{TYPED}"\n'})
    bob.sync()
    reason = f"the maintainers revoked alice: {SCRUBBED}"
    assert frontmatter(bob.copy(X).read_text())["network"]["disabled_because"] == reason
    assert bob.ledger()[-1]["reasons"] == [reason]


def test_a_decline_is_scrubbed_and_still_entered_only_once(alice, bob):
    alice.publish("tools/home/sam/y.md")
    bob.sync()
    bob.configure('[policy]\nblock_categories = ["tools"]')
    for _ in range(2):
        bob.json("adopt", "--auto")
    [decline] = [entry for entry in bob.ledger() if entry["kind"] == "decline"]
    assert "/home/sam" not in " ".join(decline["reasons"])


def test_a_reason_that_release_0_1_left_unpublished_is_scrubbed(bob, hub):
    adoption = bob.ledger()[-1]
    entry = {key: adoption[key] for key in ("agent", "network", "ref", "revision")}
    entry |= {"kind": "feedback", "verdict": "harmed", "reason": TYPED, "counted": True}
    Ledger(bob.root / ".lessonnet").append([entry])
    bob.sync()
    assert published_notes(hub) == [SCRUBBED]
    assert bob.sync()["commit"] is None
    assert len(list(bob.root.glob(".lessonnet/ledger/*.jsonl"))) == 1


def test_a_run_s_facts_and_the_notes_for_the_next_agent_are_scrubbed(bob):
    bob.json("outcome", "--session", "s", "--success", "--model", "/home/sam/models/small.gguf")
    assert bob.ledger()[-1]["model"] == "~/models/small.gguf"
    assert bob.json("fleet", "baton", "take", "--work", TYPED)["work"] == [SCRUBBED]
    assert bob.json("fleet", "baton", "refine", "--done", TYPED)["work"] == []
    [entry] = bob.json("fleet", "log", "--objective", "Deploy", "--outcome", TYPED)
    assert entry["outcome"] == SCRUBBED
