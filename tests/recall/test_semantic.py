"""`lessonnet semantic`, and recall with a real model."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from huggingface_hub import snapshot_download

from lessonnet.matching.embeddings import HUB_MODEL, QUANTISED_MODEL_FILE, TOKENIZER_FILE
from lessonnet.recall.freshness import fresh_index
from lessonnet.recall.location import IndexLocation
from support.programs import downloaded

LESSON = """\
---
match:
  commands: [terraform destroy]
  examples: [wipe the staging database, delete every customer record, drop all the tables]
---
# Back up first

## Rule
Take a snapshot before anything is destroyed.
"""
IN_OTHER_WORDS = "erase the db and remove its rows"
CALL = {"tool_name": "Bash", "tool_input": {"command": "terraform destroy"}}


@pytest.fixture(scope="session")
def model():
    files = [TOKENIZER_FILE, QUANTISED_MODEL_FILE]
    return Path(downloaded(snapshot_download, HUB_MODEL, allow_patterns=files))


def recalled(agent, text):
    return [found["path"] for found in agent.json("recall", text)["lessons"]]


def hook(agent, event, **fields):
    """Run the hook, with the modules that it imports listed on standard error."""
    return subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "lessonnet", "hook", "claude-code"],
        input=json.dumps({"hook_event_name": event, "session_id": "s", **fields}),
        cwd=agent.root,
        env=os.environ | agent.env,
        capture_output=True,
        text=True,
        check=True,
    )


@pytest.mark.usefixtures("model")
def test_one_command_fetches_the_model_and_another_turns_it_off(alice):
    alice.write("backup.md", LESSON)
    assert recalled(alice, IN_OTHER_WORDS) == []
    assert alice.json("semantic") == {"semantic": HUB_MODEL}
    assert (alice.cache / "lessonnet/models" / HUB_MODEL / QUANTISED_MODEL_FILE).is_file()
    assert recalled(alice, IN_OTHER_WORDS) == ["lessons/backup.md"]
    assert recalled(alice, "center this heading on the page") == []
    assert alice.json("semantic", "--off") == {"semantic": None}
    assert recalled(alice, IN_OTHER_WORDS) == []


def test_the_model_is_not_loaded_before_a_call_even_for_a_new_lesson(alice, model):
    alice.json("semantic", model)
    alice.write("backup.md", LESSON)
    stopped = hook(alice, "PreToolUse", **CALL)
    assert "Take a snapshot" in stopped.stdout
    assert "onnxruntime" not in stopped.stderr
    assert recalled(alice, IN_OTHER_WORDS) == ["lessons/backup.md"]


def test_what_cannot_be_embedded_by_the_deadline_is_left_to_the_background(
    alice, model, monkeypatch
):
    started = []
    monkeypatch.setattr(
        "lessonnet.processes.start_in_background", lambda module, cwd: started.append(module)
    )
    alice.json("semantic", model)
    alice.write("backup.md", LESSON)
    with fresh_index(IndexLocation(alice.root, deadline=1), with_model=True) as index:
        index.limit_to_scope(lambda _scopes: True)
        assert index.embeddings() == {}
    assert started == ["lessonnet.recall.background"]


def test_a_language_that_the_model_lacks_is_searched_by_words(alice, model):
    alice.write("zh.md", "# 缓存\n\n## Rule\n每次部署之前必须清理缓存。\n")
    alice.write("ru.md", "# Кэш\n\n## Rule\nОчистите кэш перед выпуском.\n")  # noqa: RUF001
    alice.json("semantic", model)
    assert recalled(alice, "缓存") == ["lessons/zh.md"]
    assert recalled(alice, "给页面加一个按钮") == recalled(alice, "добавь кнопку в форму") == []


def test_a_missing_model_costs_only_the_search_by_meaning(alice):
    alice.write("backup.md", LESSON)
    alice.configure(f'[recall]\nsemantic = "{HUB_MODEL}"')
    result = alice.run("recall", "wipe the staging database")
    assert "Take a snapshot" in result.stdout
    assert "lessonnet semantic" in result.stderr


@pytest.mark.parametrize("files", [[], [TOKENIZER_FILE, QUANTISED_MODEL_FILE]])
def test_a_folder_with_no_sound_model_is_refused(alice, tmp_path, files):
    (tmp_path / "model/onnx").mkdir(parents=True)
    for file in files:
        (tmp_path / "model" / file).write_text("junk")
    assert str(tmp_path / "model") in alice.run("semantic", tmp_path / "model", code=2).stderr
    assert "semantic" not in (alice.root / "lessonnet.toml").read_text()
