"""Keys and values that recall passes over, and triggers that are too broad."""

import json

import pytest

from lessonnet.protocol.lesson import parse_lesson
from lessonnet.trust.screen import screen
from lessonnet.trust.weaknesses import weaknesses
from support.fleet import held
from support.hooks import rule
from support.lessons import frontmatter, published, token
from support.schemas import validator

NPM = {"commands": ["npm install"]}


def found(match=None, **keys):
    lesson = parse_lesson(rule(match=match, **keys))
    return [(it.rule, it.message) for it in weaknesses(lesson, "x.md", {})]


@pytest.mark.parametrize(
    ("under_match", "at_top", "advice"),
    [
        ({"globs": ["*.py"]}, {}, "write `paths` at the top level"),
        ({"paths": ["*.py"]}, {}, "write `paths` at the top level"),
        ({"action": "block"}, {}, "write `action` at the top level"),
        ({"comands": ["x"]}, {}, "the nearest key is `commands`"),
        ({"Errors": ["x"]}, {}, "the nearest key is `errors`"),
        ({"keyword": ["x"]}, {}, "the nearest key is `keywords`"),
        ({"zzz": ["x"]}, {}, "the triggers are"),
        ({}, {"commands": ["x"]}, "write `commands` under `match`"),
        ({}, {"error": ["x"]}, "write `errors` under `match`"),
        ({}, {"path": "web/**"}, "the nearest key is `paths`"),
        ({}, {"Repos": "a/b"}, "the nearest key is `repos`"),
        ({}, {"acton": "block"}, "the nearest key is `action`"),
    ],
)
def test_a_key_that_is_passed_over_is_pointed_to_the_nearest(under_match, at_top, advice):
    [(name, message)] = found(NPM | under_match, **at_top)
    assert name == "unknown-key"
    assert advice in message


def test_other_keys_are_left_alone():
    words = "author tags section edited reports comments patches caption version name globs_note"
    assert found(NPM | {"role": "a", "task-type": "b"}, **dict.fromkeys(words.split(), "x")) == []


def test_no_key_of_a_real_lesson_is_reported(real_lessons):
    lessons = [parse_lesson(file.read_text()) for file in real_lessons.rglob("*.md")]
    rules = {it.rule for lesson in lessons for it in weaknesses(lesson, "x.md", {})}
    assert len(lessons) >= 78
    assert not rules & {"unknown-key", "bad-value", "idle-action"}


@pytest.mark.parametrize(
    ("under_match", "at_top", "problem"),
    [
        ({}, {"paths": {"include": ["web/**"]}}, "applies everywhere"),
        ({}, {"paths": {"include": "web/**"}}, "no `key: value` pair"),
        ({}, {"paths": ["web/**", "[z-a]"]}, "'[z-a]', which is no valid glob"),
        ({}, {"paths": ["!vendor/**"]}, "applies to none"),
        ({}, {"repos": ["acme/web", "web"]}, "'web' with no owner"),
        ({}, {"repos": [["acme/web"]]}, "applies everywhere"),
        ({}, {"action": "blok"}, "counts as stop"),
        ({}, {"action": ["block"]}, "counts as stop"),
        ({}, {"always": "sometimes"}, "counts as false"),
        ({"errors": [["x"]]}, {}, "`match.errors` is not"),
        ({"examples": {"a": ["b"]}}, {}, "`match.examples` is not"),
    ],
)
def test_a_value_that_is_passed_over_is_a_warning_and_meets_the_schema(
    under_match, at_top, problem
):
    [(name, message)] = found(NPM | under_match, **at_top)
    assert name == "bad-value"
    assert problem in message
    times = dict.fromkeys(("created", "updated"), "'2025-01-02T03:04:05+00:00'")
    text = published("alice/tools/x", rule(match=NPM | under_match, **at_top), **times)
    validator("lesson").validate(frontmatter(text))


def test_a_secret_in_a_key_or_a_value_is_not_repeated():
    faults = found(NPM | {token(): "x"}, repos=[token()])
    assert len(faults) == 2
    assert token() not in str(faults)


@pytest.mark.parametrize(
    "keys",
    [
        {"match": NPM, "action": "Block", "repos": "git@forge.example:acme/web.git"},
        {"match": {"edits": ["utcnow("]}, "action": "remind", "always": False},
        {"match": {"errors": ["No module named pytest"]}},
        {"match": {"examples": ["add a date picker"]}},
        {"paths": ["*.{ts,tsx}", "!vendor/**"]},
        {"always": True},
    ],
)
def test_each_new_trigger_is_enough_alone(keys):
    assert found(**keys) == []


@pytest.mark.parametrize("keys", [{"repos": ["acme/web"]}, {"always": False}, {"paths": []}])
def test_what_fires_nothing_is_no_trigger(keys):
    assert [name for name, _ in found(**keys)] == ["no-trigger"]


BROAD = {
    "commands": ["git", "*"],
    "edits": ["*", " = ", "return", "self.", "try:", "with ", "the", "import sys", '"""'],
    "errors": [
        "*",
        "Error: *",
        "test failed",
        "failed to *",
        "the",
        "====",
        "exit status 1",
        "err",
    ],
}
NARROW = {
    "commands": ["git push --force"],
    "edits": ["TODO", "export default", "except:", "var ", "as any", "print(", "eval(", "缓存"],
    "errors": [
        "command not found",
        "Exit code 8",
        "No module named *",
        "<<<<<<<",
        "E501",
        "失败",
        "no tests ran",
        "Module not found",
    ],
}


def each(triggers_by_kind):
    return [{kind: [text]} for kind, texts in triggers_by_kind.items() for text in texts]


@pytest.mark.parametrize("match", each(BROAD), ids=str)
def test_a_broad_trigger_is_warned_of_and_held(match):
    assert [name for name, _ in found(match)] == ["broad-trigger"]
    [flag] = screen(parse_lesson(rule(match=match)))
    assert "so broad" in flag.what


@pytest.mark.parametrize("match", each(NARROW), ids=str)
def test_a_trigger_that_names_a_mistake_is_not_broad(match):
    assert found(match) == []
    assert screen(parse_lesson(rule(match=match))) == []


def test_no_error_written_for_a_real_lesson_is_broad(test_data):
    rows = map(json.loads, (test_data / "triggers.jsonl").read_text().splitlines())
    errors = [error for row in rows for error in row["errors"]]
    assert errors
    assert found({"errors": errors}) == []


def test_a_broad_command_that_only_reminds_is_not_held():
    assert screen(parse_lesson(rule(match={"commands": ["git"]}, action="remind"))) == []


@pytest.mark.parametrize("match", [{"commands": ["git"]}, {"edits": ["return"]}], ids=str)
@pytest.mark.parametrize(
    ("policy", "taken"),
    [
        ("auto_adopt = true\nadopters_above = 0", "adopted"),
        ("auto_adopt = true\nadopters_above = 0\nfollow = ['alice']", "adopted"),
        ("trust = ['alice']", "adopted"),
        ("explore = 2", "probation"),
    ],
)
def test_no_policy_takes_a_broad_trigger(alice, bob, join, match, policy, taken):
    alice.write("tools/broad.md", rule("Think twice.", match, confidence=0.95))
    alice.write("tools/narrow.md", rule(match=NPM, confidence=0.95))
    alice.sync()
    bob.sync()
    assert "so broad" in held(bob.json("adopt", "--all", code=1))["alice/tools/broad"]
    bob.json("adopt", "--all", "--force")
    bob.sync()
    carol = join("carol")
    carol.configure(f"[policy]\n{policy}")
    assert carol.sync()[taken] == ["alice/tools/narrow"]
    assert not carol.copy("alice/tools/broad").exists()


def test_follow_does_not_take_a_revision_whose_trigger_became_broad(alice, bob):
    file = alice.write("tools/x.md", rule(match=NPM))
    alice.sync()
    bob.vote("alice/tools/x")
    bob.configure("[policy]\nfollow = ['alice']")
    for old, new, updated in [("npm install", "npm ci", ["alice/tools/x"]), ("npm ci", "git", [])]:
        alice.edit(file, old, new)
        alice.sync()
        result = bob.sync()
        assert result["updated"] == updated
    assert "so broad" in result["warnings"][0]
    assert "npm ci" in bob.copy("alice/tools/x").read_text()
