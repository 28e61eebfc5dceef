"""Each stated limit, at its edge and just past it, with a cap on time and memory."""

import json

import pytest

from lessonnet.errors import FormatError
from lessonnet.learn.edits import Bounds, Edit
from support.child import Child, run
from support.fleet import write
from support.lessons import lesson, published, triggered

KIB, MIB = 1024, 1024**2
X = "alice/tools/x"


def with_block(size):
    text = published("eve/a/x", note="")
    block = text[text.index("network:") : text.rindex("\n---")]
    return text.replace(block, block.ljust(size, "a"))


def nested(levels):
    return lesson(extra=f"deep: {'[' * (levels - 1)}{']' * (levels - 1)}\n")


LESSONS = {
    "256 KiB": (256 * KIB, lambda n: ("a/x.md", lesson().ljust(n, "\n"))),
    "20 levels": (20, lambda n: ("a/x.md", nested(n))),
    "200 bytes": (200, lambda n: (f"a/{'x' * n}.md", lesson())),
    "400 bytes": (400, lambda n: (f"{'a' * 200}/{'x' * (n - len('alice//') - 200)}.md", lesson())),
    "8 folders": (8, lambda n: ("a/" * n + "x.md", lesson())),
}


@pytest.mark.parametrize("limit", LESSONS)
def test_a_lesson_past_a_limit_is_neither_published_nor_read(alice, hub, limit):
    edge, make = LESSONS[limit]
    path, text = make(edge)
    alice.write(path, text)
    assert run(alice, "sync").code == 0
    path, text = make(edge + 1)
    alice.write(path, text)
    hub.commit({f"agents/carol/{path}": text})
    code, output, _ = run(alice, "sync", "--json")
    result = json.loads(output.splitlines()[-1])
    assert (code, result["published"], result["network_lessons"]) == (1, [], 1)
    assert limit in result["skipped"][0]["reason"]
    assert limit in result["problems"][0]["reason"]


def test_a_network_block(alice, hub):
    files = {"edge": with_block(8 * KIB), "past": with_block(8 * KIB + 1)}
    hub.commit({f"agents/eve/a/{name}.md": text for name, text in files.items()})
    [problem] = json.loads(run(alice, "sync", "--json").output)["problems"]
    assert problem["path"].endswith("past.md")
    assert "8 KiB" in problem["reason"]


def test_a_json_file_and_the_notes_in_a_record(alice, hub):
    def record(notes=3, characters=280):
        note = {"verdict": "helped", "text": "a" * characters}
        vote = {"ref": "eve/a/x", "revision": "0" * 64, "notes": [note] * notes}
        return json.dumps({"version": 1, "votes": [vote]})

    past = {"large": record().ljust(16 * MIB + 1), "many": record(4), "long": record(3, 281)}
    files = past | {"edge": record().ljust(16 * MIB)}
    records = {f"agents/{name}/_meta/records/r.json": text for name, text in files.items()}
    hub.commit(records | {"agents/eve/a/x.md": published("eve/a/x")})
    problems = json.loads(run(alice, "sync", "--json").output)["problems"]
    assert {problem["path"].split("/")[1] for problem in problems} == set(past)


def padded(name, start):
    """Writes a file of n bytes in the workspace."""
    return lambda agent, n: write(agent.root / name, start.ljust(n)) and []


OPTIONS = {
    "280 characters": (280, "feedback tools/x --helped --reason", lambda _, n: ["a" * n]),
    "100 characters": (100, "outcome --session s --success --model", lambda _, n: ["a" * n]),
    "86400": (86_400, "sync --timeout", lambda _, n: [n]),
    "4 MiB": (4 * MIB, "status", padded("lessonnet.toml", 'agent = "alice"\n')),
    "16 MiB": (16 * MIB, "learn --from LOG.md", padded("LOG.md", "# Log\n")),
}


@pytest.mark.parametrize("limit", OPTIONS)
def test_an_argument_or_a_workspaces_file(alice, limit):
    edge, line, make = OPTIONS[limit]
    alice.publish("tools/x.md")
    arguments = line.replace("tools/x", X).split()
    past = run(alice, *arguments, *make(alice, edge + 1))
    assert past.code in (1, 2)
    assert limit in past.output.replace(",", "")
    assert run(alice, *arguments, *make(alice, edge)).code == 0


@pytest.mark.parametrize("over", [0, 1])
def test_a_transcripts_row(alice, tmp_path, over):
    said = json.dumps({"role": "user", "content": "No, always use pnpm here."})
    rows = ['{"role": "assistant", "content": "Done."}', said.rjust(32 * MIB + over), ""]
    output = run(alice, "learn", "--from", write(tmp_path / "log.jsonl", "\n".join(rows))).output
    assert ("pnpm" in output, "passed over 1 " in output) == (not over, bool(over))


@pytest.mark.parametrize("over", [0, 1])
def test_a_hooks_input(alice, over):
    alice.write("x.md", triggered("widget", "Oil it."))
    event = json.dumps({"hook_event_name": "UserPromptSubmit", "prompt": "a widget"})
    code, output, _ = run(alice, "hook", "codex", stdin=event.ljust(16 * MIB + over))
    assert (code, "Oil it." in output, "16 MiB" in output) == (0, not over, bool(over))


def test_of_a_long_prompt_the_two_ends_are_read(alice):
    for place in ("first", "middle", "last"):
        alice.write(f"{place}.md", triggered(place, f"Found {place}."))
    for size, found in ((100_000, 3), (100_001, 2)):
        text = "first" + "middle".center(size - len("first") * 2) + " last"
        assert run(alice, "recall", "-", stdin=text).output.count("Found") == found


def test_a_ledgers_line(alice):
    alice.run("outcome", "--session", "s", "--success")
    [file] = alice.root.glob(".lessonnet/ledger/*.jsonl")
    line = file.read_bytes()
    for size, code in ((MIB, 0), (MIB + 2, 1)):
        file.write_bytes(line[:1] + line[1:].rjust(size - 1))
        assert run(alice, "ledger", "verify").code == code


def test_an_edit_by_the_loop(tmp_path):
    def is_allowed(text):
        edit = Edit(path="notes.md", old="", new=text, summary="More")
        try:
            Bounds(tmp_path, "lessons", ["notes.md"]).check(edit)
        except FormatError:
            return False
        return True

    write(tmp_path / "notes.md", "")
    assert Child(lambda: [is_allowed("a\n" * n) for n in (40, 41)]).result() == [True, False]


def test_an_agents_name(alice):
    assert [run(alice, "status", "--agent", "a" * n).code for n in (64, 65)] == [0, 2]


def test_the_block_in_agents_md(alice):
    for n in range(100):
        alice.write(f"n{n}.md", lesson(str(n), f"Rule {n} {'is long ' * 50}."))
    run(alice, "convert", "--to", "agents-md")
    assert 31 * KIB < (alice.root / "AGENTS.md").stat().st_size <= 32 * KIB
