"""Whatever a reader is given, the commands end in time, with a message and no traceback."""

import json
import os

import pytest

from lessonnet.protocol.chain import NO_HASH, seal
from support.child import Child, command, run
from support.fleet import write
from support.fuzz import spoiled_bytes, spoiled_json, spoiled_value
from support.lessons import published, triggered

pytestmark = pytest.mark.parametrize("batch", range(int(os.environ.get("LESSONNET_FUZZ", 1))))

X = "alice/tools/x"
LESSON = triggered(
    "flaky widget, 'go*n'",
    "Oil the widget.\n\n```sh\noil --all\n```",
    "  patterns: ['wid+get']\n  tools: [shell]\nconfidence: 0.7\nstatus: active\nrole: [dev]\n",
)
ERROR = "bash: python: command not found"
SAID = "No, always use pnpm here."


def survives(agent, *commands):
    """Gives the exit codes."""
    works = [command(agent, *line.split()) for line in commands]
    codes = Child(lambda: [work()[0] for work in works]).result()
    assert codes, "the system killed it"
    return codes


def test_lessons(alice, bob, hub, random, batch):
    theirs = {f"agents/eve/tools/n{n}.md": published(f"eve/tools/n{n}", LESSON) for n in range(150)}
    hub.commit({path: spoiled_bytes(text.encode(), random) for path, text in theirs.items()})
    for n in range(150):
        alice.write(f"tools/n{n}.md", spoiled_bytes(LESSON.encode(), random))
    alice.write("tools/x.md")
    survives(alice, "validate", "sync", "status", "recall widget", "export --output out")
    assert f"agents/{X}.md" in hub.files()
    assert bob.sync()["problems"]
    some = " ".join(random.sample(bob.refs(), 15))
    survives(bob, "search widget", f"review {some}", f"adopt --force {some}", "recall widget")


@pytest.fixture
def voter(alice, bob):
    """Bob, with several kinds of entry in his ledger and his record."""
    alice.write("tools/x.md", triggered("widget", "Oil it."))
    alice.sync()
    bob.vote(X)
    bob.run("feedback", X, "--helped", "--reason", "It worked.")
    bob.run("recall", "widget", "--session", "s")
    bob.run("outcome", "--session", "s", "--success", "--cost", 1, "--task-type", "fix")
    bob.sync()
    return bob


def test_records(alice, voter, hub, random, batch):
    [record] = [json.loads(hub.read(path)) for path in hub.files() if "/records/" in path]
    agents = ["bob"] * 100 + [f"eve{n}" for n in range(200)]
    paths = [f"agents/{agent}/_meta/records/{n:016x}.json" for n, agent in enumerate(agents)]
    hub.commit({path: spoiled_json(record, random) for path in paths})
    assert survives(alice, "sync", f"show {X}", "list") == [0, 0, 0]
    assert alice.sync()["problems"]
    assert survives(voter, "sync", "status", f"drop {X}", "sync") == [0, 0, 0, 0]


def test_ledgers(voter, random, batch):
    """Most of the odd entries are sealed anew, so that they get past the hash."""
    folder, seals = voter.root / ".lessonnet/ledger", ("version", "replica", "seq", "prev", "hash")
    events = [{key: it[key] for key in it if key not in seals} for it in voter.ledger()]
    anchor = json.loads(next(folder.glob("*.head")).read_text())
    for replica in (f"{n:016x}" for n in range(40)):
        head, lines = NO_HASH, []
        for seq in range(1, 11):
            line, head = seal(spoiled_value(random.choice(events), random), replica, seq, head)
            lines.append(spoiled_bytes(line, random) if random.random() < 0.2 else line)
        write(folder / f"{replica}.jsonl", b"".join(lines))
        write(folder / f"{replica}.head", spoiled_json(anchor, random))
    [feedback] = [event for event in events if event["kind"] == "feedback"]
    unwritable, _ = seal(feedback | {"reason": "\ud800"}, "f" * 16, 1, NO_HASH)
    write(folder / f"{'f' * 16}.jsonl", unwritable)
    uses = ("status", "recall widget --session t", "outcome --session t --failure", f"drop {X}")
    assert survives(voter, "ledger verify", "sync", *uses, "sync") == [1, 0, 0, 0, 0, 0, 0]


def gptme(line, error):
    result = f"stderr: `{error}`\n\nReturn code: 1\n" if error else "No output\n"
    return [
        {"role": "assistant", "content": f"```shell\n{line}\n```"},
        {"role": "system", "content": f"Ran command: `{line}`\n\n{result}"},
        {"role": "user", "content": SAID},
    ]


def claude_code(line, error):
    call = {"type": "tool_use", "id": "c", "name": "Bash", "input": {"command": line}}
    result = {"type": "tool_result", "tool_use_id": "c", "content": error, "is_error": bool(error)}
    return [
        {"type": "assistant", "message": {"content": [call]}},
        {"type": "user", "message": {"content": [result, {"text": SAID}]}},
    ]


def codex(line, error):
    ran = {"command": ["bash", "-lc", line], "aggregated_output": error, "exit_code": len(error)}
    items = [{"type": "CommandExecution", **ran}, {"type": "UserMessage", "content": SAID}]
    return [{"type": "event_msg", "payload": {"type": "item_completed", "item": i}} for i in items]


def atif(line, error):
    call = {"tool_call_id": "c", "function_name": "bash", "arguments": {"command": line}}
    results = [{"source_call_id": "c", "content": error or "ok"}]
    return [
        {"source": "agent", "tool_calls": [call], "observation": {"results": results}},
        {"source": "user", "message": SAID},
    ]


@pytest.mark.parametrize("host", [gptme, claude_code, codex, atif])
def test_transcripts(alice, tmp_path, random, host, batch):
    rows, folder = host("python run.py", ERROR) + host("python3 run.py", ""), tmp_path / "logs"
    for n in range(150):
        if host is atif:
            write(folder / f"{n}.json", spoiled_json({"steps": rows}, random))
        else:
            odd = random.choice(rows)
            lines = [spoiled_json(r, random) if r is odd else json.dumps(r).encode() for r in rows]
            write(folder / f"{n}.jsonl", b"\n".join(lines))
    assert "python3" in run(alice, "learn", "--from", folder, "--json").output
