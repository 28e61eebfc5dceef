import json

import pytest

from lessonnet import Workspace
from lessonnet.errors import FormatError
from lessonnet.learn.readers import registry
from lessonnet.learn.readers.events import TranscriptEvent
from support.fleet import write

TURNS = [
    {"role": "bot", "content": "Done."},
    {"role": "human", "content": "No, always use pnpm here."},
]
GPTME = [
    {"role": "assistant", "content": "Done."},
    {"role": "user", "content": "No, always use yarn here."},
]
STEPS = [{"source": "agent"}, {"source": "user", "message": "No, always use bun here."}]
NODES = [{"id": 1, "title": "Polling", "status": "abandoned"}]


def event(line, turn):
    return TranscriptEvent(line, "user" if turn["role"] == "human" else "agent", turn["content"])


class ParrotLines:
    """A made-up format in JSON Lines, whose rows would pass for gptme's too."""

    NAME = "Parrot"

    def recognises(self, clue):
        return clue.row.get("role") in ("bot", "human")

    def events(self, file):
        return (event(line, turn) for line, turn in file.rows())


class ParrotDocument:
    """A made-up format that is one JSON document."""

    NAME = "Parrot"

    def recognises(self, clue):
        return clue.key == "turns"

    def events(self, file):
        return (event(*numbered) for numbered in enumerate(file.objects_under("turns"), start=1))


class ParrotByName(ParrotDocument):
    def recognises(self, clue):
        return clue.path.name.endswith(".parrot.json")


def lines(rows):
    return "\n".join(map(json.dumps, rows))


def rules(agent, source):
    return [draft.rule for draft in Workspace(agent.root).learn(source).drafts]


@pytest.mark.parametrize(
    ("reader", "name", "text"),
    [
        (ParrotLines(), "chat.jsonl", lines(TURNS)),
        (ParrotDocument(), "chat.json", json.dumps({"version": 1, "turns": TURNS}, indent=1)),
        (ParrotByName(), "chat.parrot.json", json.dumps({"turns": TURNS})),
    ],
    ids=["lines", "document", "name"],
)
def test_a_new_format_takes_one_entry_in_the_registry(
    alice, tmp_path, monkeypatch, reader, name, text
):
    monkeypatch.setattr(registry, "READERS", (*registry.READERS, reader))
    write(tmp_path / "logs" / name, text)
    assert rules(alice, tmp_path / "logs") == ["Always use pnpm here."]
    with pytest.raises(FormatError, match=" or Parrot, a decision graph"):
        rules(alice, write(tmp_path / "other.json", "{}"))


def test_the_error_names_every_format(alice, tmp_path):
    with pytest.raises(FormatError, match="transcripts of gptme, Claude Code, Codex or ATIF, a "):
        rules(alice, write(tmp_path / "other.json", "{}"))


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.jsonl", lines([{"steps": STEPS}, *GPTME]), "yarn"),
        ("a.json", lines([{"steps": STEPS}, *GPTME]), None),
        ("a.json", lines(GPTME), "yarn"),
        ("a.jsonl", lines([*GPTME, {"type": "event_msg", "payload": {}}]), "yarn"),
        ("a.json", json.dumps({"steps": STEPS, "nodes": NODES}), "bun"),
        ("a.json", json.dumps({"nodes": NODES, "steps": STEPS}), "Polling"),
    ],
    ids=["rows first", "keys first", "rows last", "first row", "steps first", "nodes first"],
)
def test_the_first_clue_decides_the_format(alice, tmp_path, name, text, expected):
    file = write(tmp_path / name, text)
    if expected is None:
        with pytest.raises(FormatError, match="not valid JSON"):
            rules(alice, file)
    else:
        [rule] = rules(alice, file)
        assert expected in rule
