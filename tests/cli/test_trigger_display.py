"""What `show` and `review` say of a lesson's triggers."""

import re

import pytest

from support.hooks import rule

X = "alice/tools/x"
MATCH = {
    "commands": ["npm install", "npm ci"],
    "edits": ["utcnow("],
    "errors": ["EBADENGINE"],
    "examples": ["add a date picker"],
}


def facts(agent, command):
    return dict(re.findall(r"(?m)^ *([a-z]+):? +(.*)", agent.run(command, X).stdout))


@pytest.mark.parametrize("command", ["show", "review"])
def test_each_key_is_shown_by_its_name(alice, bob, command):
    keys = {"repos": ["acme/*"], "paths": ["web/**"], "action": "block", "always": True}
    alice.write("tools/x.md", rule(match=MATCH, **keys))
    alice.sync()
    assert bob.json(command, X)[0]["triggers"] == {"match": MATCH, **keys}
    shown = facts(bob, command)
    for key, items in (MATCH | {"repos": ["acme/*"], "paths": ["web/**"]}).items():
        assert shown[key] == ", ".join(items)
    assert shown["action"].startswith("blocks")
    assert shown["always"] == "shown when a session starts"


@pytest.mark.parametrize(
    ("kind", "keys", "verb"),
    [
        ("commands", {}, "stops"),
        ("edits", {"action": "remind"}, "reminds"),
        ("errors", {"action": "block"}, ""),
    ],
)
def test_review_says_what_a_match_really_does(alice, bob, kind, keys, verb):
    alice.write("tools/x.md", rule(match={kind: MATCH[kind]}, **keys))
    alice.sync()
    assert re.match(r"\w*", facts(bob, "review").get("action", ""))[0] == verb


def test_lessons_with_only_new_keys_are_compared_by_their_text(alice, bob):
    bob.write("own.md", rule("Never use relative imports in a package.", paths=["*.py"]))
    alice.write("tools/x.md", rule("Always use relative imports in a package.", MATCH))
    alice.write("tools/y.md", rule("Write plainly.", always=True))
    alice.write("tools/z.md", "---\nmatch:\n  commands: [terraform apply]\n---\n")
    alice.sync()
    kinds = {it["ref"]: [c["kind"] for c in it["conflicts"]] for it in bob.json("review", "--all")}
    assert kinds == {X: ["contradiction"], "alice/tools/y": [], "alice/tools/z": []}
