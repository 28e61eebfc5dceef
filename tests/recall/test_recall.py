import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from gptme.util.keyword_matching import _match_keyword
from huggingface_hub import snapshot_download
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer

from lessonnet import Workspace
from lessonnet.protocol.lesson import parse_lesson
from lessonnet.recall import text
from lessonnet.recall.firing import find_hits
from lessonnet.recall.freshness import fresh_index
from lessonnet.recall.location import IndexLocation
from lessonnet.recall.query import Query
from support.lessons import lesson, triggered
from support.programs import downloaded

LONG = " ".join(f"{{0}}{letter}" for letter in "abcdefghijklmnopqrstuvwxyz" * 2)


def recalled(agent, asked, *options):
    return [it["ref"].rpartition("/")[2] for it in agent.json("recall", asked, *options)["lessons"]]


def test_the_text_is_as_specified_and_empty_when_nothing_is_relevant(alice):
    alice.write("git/x.md", triggered("git push", "Check the result", "confidence: 0.95\n"))
    assert alice.run("recall", "then GIT PUSH it").stdout == (
        "## Learned Patterns\n- Based on prior experience: Check the result. "
        "Confidence: high. Details: lessons/git/x.md\n"
    )
    assert alice.json("recall", "bake a cake") == {"lessons": [], "text": "", "tokens": 0}
    assert alice.ledger() == []


def test_keywords_mean_what_they_do_in_gptme(alice):
    @given(st.text("ab *-", min_size=1, max_size=7), st.text("abAB -_", max_size=12))
    def check(keyword, asked):
        alice.write("x.md", triggered(f"'{keyword}'", "Zzz."))
        with fresh_index(IndexLocation(alice.root)) as index:
            assert bool(find_hits(index, Query(asked))) == _match_keyword(keyword, asked)

    check()


def test_search_finds_what_no_trigger_does(alice):
    rule = "Quote a path that contains spaces, or the shell splits it."
    alice.write("quote.md", triggered("word splitting", rule))
    assert recalled(alice, "my folders have spaces and bash is splitting them") == ["quote"]
    assert recalled(alice, "how many spaces does this car park in Lisbon have") == []


def test_patterns_and_tools_fire_and_a_slow_pattern_costs_nothing_else(alice):
    alice.write("slow.md", lesson("slow").replace("keywords: [", "patterns: ['(a|aa)+$', "))
    alice.write("fast.md", lesson("fast").replace("keywords: [", r"patterns: ['E\d{3}', "))
    alice.write("tool.md", lesson("tool").replace("keywords: [", "tools: [Shell, "))
    asked = "a" * 80 + "! e501"
    assert sorted(recalled(alice, asked, "--tool", "shell")) == ["fast", "tool"]
    with ThreadPoolExecutor() as thread:
        [found] = thread.submit(Workspace(alice.root).recall, asked).result().lessons
    assert found.ref == "alice/general/fast"


def test_a_scope_excludes_only_a_run_that_is_known_to_be_outside_it(alice):
    alice.write("x.md", triggered("go on", "Zzz.", "roles: [Code Reviewer]\ntask_type: bugfix\n"))
    assert recalled(alice, "go on") == recalled(alice, "go on", "--role", "code_reviewer") == ["x"]
    assert recalled(alice, "go on", "--role", "lead") == []
    assert recalled(alice, "go on", "--task-type", "docs") == []


def test_every_change_to_the_files_is_seen_by_the_next_call(alice):
    file = alice.write("a/x.md", triggered("first", "Zzz."))
    alice.write("a/broken.md", "---\n[")
    assert recalled(alice, "first") == ["x"]
    before = file.stat()
    time.sleep(0.01)
    alice.edit(file, "first", "other")
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert (recalled(alice, "first"), recalled(alice, "other")) == ([], ["x"])
    file.parent.rename(alice.lessons / "b")
    assert "lessons/b/x.md" in alice.json("recall", "other")["text"]
    next(alice.root.glob(".lessonnet/local/.recall*.sqlite")).write_bytes(b"junk" * 999)
    assert recalled(alice, "other") == ["x"]
    alice.edit(alice.lessons / "b/x.md", "---\n#", "status: draft\n---\n#")
    assert recalled(alice, "other") == []


def test_of_three_long_lessons_two_arrive_whole_and_only_those_are_recorded(alice):
    for name in ("mo", "ku", "zi"):
        alice.write(f"{name}.md", triggered("go on", LONG.format(name)))
    result = alice.json("recall", "go on", "--session", "s", "--budget", "200")
    assert (len(result["lessons"]), result["tokens"] <= 200) == (2, True)
    assert all(LONG.format(it["ref"][-2:]) in result["text"] for it in result["lessons"])
    [exposure] = alice.ledger()
    assert [it["ref"] for it in exposure["shown"]] == [it["ref"] for it in result["lessons"]]
    assert recalled(alice, "go on", "--session", "s") == ["zi"]
    assert recalled(alice, "go on", "--session", "s") == []


def test_injected_text_triggers_nothing(alice):
    alice.write("a.md", triggered("go on", "Feed the zebra crossing."))
    alice.write("b.md", triggered("zebra crossing", "Zzz."))
    assert recalled(alice, f"thanks\n{alice.json('recall', 'go on')['text']}") == []


@pytest.mark.parametrize("start", ["Never", "Always"])
def test_twins_and_opposites_are_never_in_one_run(alice, start):
    rule = "rebase a feature branch before pushing."
    alice.write("a.md", triggered("go on", f"Always {rule}", "confidence: 0.9\n"))
    alice.write("b.md", triggered("go on, later", f"{start} {rule}"))
    assert recalled(alice, "go on", "--session", "s") == ["a"]
    assert recalled(alice, "later", "--session", "s") == []


def test_what_helps_rises_and_what_is_unconfirmed_fades(alice):
    old, _ = (alice.write(f"{name}.md", triggered("go on", f"Do {name}.")) for name in ("aa", "bb"))
    assert recalled(alice, "go on") == ["aa", "bb"]
    os.utime(old, (1e9, 1e9))
    assert recalled(alice, "go on") == ["bb", "aa"]
    alice.json("feedback", old, "--helped")
    assert recalled(alice, "go on") == ["aa", "bb"]


def test_what_harms_is_not_recalled_and_is_pruned_with_the_reason(alice, bob):
    bob.write("theirs.md", triggered("go on", "Do aa."))
    bob.sync()
    alice.json("adopt", "bob/general/theirs")
    files = alice.write("own.md", triggered("go on", "Do bb.")), alice.copy("bob/general/theirs")
    for file in files * 2:
        assert recalled(alice, "go on")
        alice.json("feedback", file, "--harmed")
    assert recalled(alice, "go on") == []
    planned = alice.json("prune", "--dry-run")
    assert planned == alice.json("prune") != alice.json("prune")
    assert ["found it harmful" in lesson["reason"] for lesson in planned["archived"]] == [True] * 2
    own, copy = files
    assert "found it harmful" in own.read_text()
    assert "the evidence is against it" in copy.read_text()
    for file in files:
        assert not parse_lesson(file.read_text()).active


def test_a_benchmark_sees_only_the_lessons_under_test_and_leaves_no_trace(alice, tmp_path):
    alice.write("live.md", triggered("go on", "Do aa."))
    (tmp_path / "set").mkdir()
    (tmp_path / "set/tested.md").write_text(triggered("go on", "Do bb."))
    alice.env["LESSONNET_LESSONS"] = str(tmp_path / "set")
    assert recalled(alice, "go on", "--session", "s") == ["tested"]
    assert "Details: $LESSONNET_LESSONS/tested.md" in alice.json("recall", "go on")["text"]
    assert alice.ledger() == []


def test_the_estimate_is_no_lower_than_a_real_tokenizers_count(real_lessons):
    folder = downloaded(snapshot_download, "openai-community/gpt2", allow_patterns="tokenizer.json")
    tokenizer = Tokenizer.from_file(f"{folder}/tokenizer.json")
    files = [it for it in real_lessons.rglob("*.md") if it.name != "README.md"]
    rules = [parse_lesson(file.read_text()).rule for file in files]
    rules += [
        "パスに空白があれば引用符で囲む。",
        "Проверяйте результат 🙂",
        "sha " + "9f3a7c1e" * 8,
    ]
    lines = [text.line(rule, 0.5, "lessons/tools/some-lesson.md") for rule in rules]
    ratios = [text.tokens(line) / len(tokenizer.encode(line).ids) for line in lines]
    assert min(ratios) >= 1
    assert sum(ratios) / len(ratios) < 1.45
