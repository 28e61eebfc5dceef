"""The two commands that use a folder in place of git."""

import pytest

from support.fleet import Agent, reasons, snapshot, write
from support.lessons import frontmatter, lesson, published


@pytest.fixture
def author(tmp_path):
    """As a gptme-lessons user has it: a lessons folder, and no settings."""
    author = Agent(tmp_path / "author", "review-bot")
    for path in ("tools/x.md", "a/git/same.md", "top.md"):
        author.write(path)
    return author


@pytest.fixture
def reader(tmp_path):
    return Agent(tmp_path / "reader", "reader")


def test_export_needs_no_git_no_settings_and_no_flags(author):
    before = snapshot(author.lessons)
    author.env["PATH"] = ""
    process = author.start("export")
    assert process.communicate()[1] == ""
    out = author.root / "network-lessons"
    assert frontmatter((out / "tools/x.md").read_text())["network"]["agent_origin"] == "agent"
    assert len(snapshot(out)) == 3
    assert snapshot(author.lessons) == before


def test_an_earlier_export_is_replaced_only_by_force(author):
    author.json("export", "-o", "out")
    first = snapshot(author.root / "out")
    assert len(author.json("export", "-o", "out", "-f")["unchanged"]) == 3
    author.write("tools/x.md", lesson(rule="Newer."))
    assert "--force" in reasons(author.json("export", "-o", "out"))["lessons/tools/x.md"]
    author.json("export", "-o", "out", "-f", "--dry-run")
    assert snapshot(author.root / "out") == first
    assert author.json("export", "--output", "out", "--force")["exported"] == ["agent/tools/x"]


def test_export_one_lesson_or_another_folder(author):
    assert author.json("export", "--lesson", "lessons/a/git/same.md")["exported"] == [
        "agent/a/git/same"
    ]
    write(author.root / "notes/shell/q.md", lesson())
    assert author.json("export", "--lesson", "notes/shell/q.md")["exported"] == ["agent/shell/q"]
    assert author.json("export", "--lessons-dir", "notes")["unchanged"] == ["agent/shell/q"]


def test_export_never_writes_among_the_lessons(author):
    author.write("lessons/top.md")
    before = snapshot(author.lessons)
    author.run("export", "-o", "lessons", "-f", code=2)
    author.run("export", "-o", ".", "-f", code=1)
    assert snapshot(author.lessons) == before


def test_a_folder_is_reviewed_and_adopted(author, reader):
    author.json("export", "--agent", "review-bot", "-o", "out")
    source = author.root / "out"
    refs = ["review-bot/a/git/same", "review-bot/general/top", "review-bot/tools/x"]
    assert [review["ref"] for review in reader.json("import", "-s", source, "--review")] == refs
    assert snapshot(reader.root) == {}
    one = reader.json("import", "--lesson", source / "a/git/same.md", "--adopt")
    assert one["adopted"] == refs[:1]
    assert reader.json("import", "--source", source, "--adopt")["adopted"] == refs[1:]
    assert all(reader.copy(ref).is_file() for ref in refs)


def test_a_checkout_of_a_network_is_a_source(reader, tmp_path):
    write(tmp_path / "clone/agents/eve/tools/x.md", published("eve/tools/x", lesson_id="eve-001"))
    write(tmp_path / "clone/agents/eve/tools/plain.md", lesson())
    write(tmp_path / "clone/README.md", "# A network\n")
    result = reader.json("import", "-s", tmp_path / "clone", "--adopt", code=1)
    assert result["adopted"] == ["eve/tools/x"]
    assert "no `network` block" in result["held"][0]["reasons"][0]


@pytest.mark.parametrize(
    "flags", [[], ["--review"], ["-s", "."], ["-s", ".", "--review", "--adopt"]]
)
def test_import_says_which_flag_is_missing(reader, flags):
    assert "pass either" in reader.run("import", *flags, code=2).stderr
