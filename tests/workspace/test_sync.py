"""What one agent's sync publishes, and what it leaves out."""

import os
import unicodedata

from support.fleet import reasons, snapshot
from support.lessons import frontmatter, lesson, published, token
from support.schemas import validator


def test_a_lesson_is_published_with_its_text_and_a_block(alice, hub):
    text = lesson(extra="# why\nzebra: 'kept'\nconfidence: 0.85\n")
    file = alice.write("tools/x.md", text)
    result = alice.sync()
    assert (result["published"], result["commit"]) == (["alice/tools/x"], hub.tip)
    assert file.read_text() == text
    out = hub.read("agents/alice/tools/x.md")
    assert out.startswith(text.partition("\n---\n")[0])
    validator("lesson").validate(frontmatter(out))
    block = frontmatter(out)["network"]
    assert (block["lesson_id"], block["confidence"]) == ("alice-tools-x", 0.85)


def test_a_second_sync_writes_nothing(alice, hub):
    alice.publish("tools/x.md")
    before = hub.tip, snapshot(alice.root)
    result = alice.sync()
    assert (result["published"], result["commit"], result["unchanged"]) == ([], None, 1)
    assert (hub.tip, snapshot(alice.root)) == before


def test_saving_a_lesson_with_crlf_and_a_byte_order_mark_changes_nothing(alice):
    alice.write("tools/x.md", lesson())
    alice.sync()
    alice.write("tools/x.md", lesson().replace("\n", "\r\n").encode("utf-8-sig"))
    assert alice.sync()["commit"] is None


def test_editing_one_lesson_changes_one_file(alice, hub):
    alice.publish("tools/x.md", "tools/y.md", "z.md")
    first = frontmatter(hub.read("agents/alice/tools/x.md"))["network"]
    alice.write("tools/x.md", lesson(rule="Better."))
    assert alice.sync()["published"] == ["alice/tools/x"]
    assert hub.last_change() == ["agents/alice/tools/x.md"]
    second = frontmatter(hub.read("agents/alice/tools/x.md"))["network"]
    assert second["created"] == first["created"]
    assert second["updated"] > first["updated"]


def test_equal_names_in_nested_categories_are_both_published(alice):
    result = alice.publish("a/git/same.md", "b/git/same.md", "Café Über.MD")
    assert result["published"] == [
        "alice/a/git/same",
        "alice/b/git/same",
        "alice/general/café-über",
    ]


def test_every_file_is_published_or_skipped_with_its_reason(alice, hub, tmp_path):
    for path in ("tools/x.md", "README.md", "Templates/t.md", "notes.txt", "tools/.x.md.swp"):
        alice.write(path)
    alice.write("tools/draft.md", lesson(extra="status: draft\n"))
    alice.write("tools/private.md", lesson(extra="Share: No\n"))
    alice.write("tools/imported.md", published("bob/tools/imported"))
    (alice.lessons / "link.md").symlink_to(alice.write("../outside/secret.md"))
    (alice.lessons / "linked").symlink_to(alice.root / "outside")
    result = alice.sync()
    assert hub.files() == ["agents/alice/tools/x.md"]
    assert {path: why.split(",")[0].split(";")[0] for path, why in reasons(result).items()} == {
        "lessons/README.md": "a README",
        "lessons/Templates/t.md": "a template",
        "lessons/link.md": "a symlink",
        "lessons/linked": "a symlink",
        "lessons/notes.txt": "not a .md file",
        "lessons/tools/.x.md.swp": "hidden",
        "lessons/tools/draft.md": "status is draft",
        "lessons/tools/imported.md": "a copy of bob's lesson",
        "lessons/tools/private.md": "share is false",
    }


def test_a_broken_lesson_is_named_with_its_line_and_the_rest_is_published(alice, hub):
    alice.write("tools/good.md")
    alice.write("tools/bad.md", "---\nmatch:\n  keywords:\n    - `git` fails\n---\n# T\n")
    assert "lessons/tools/bad.md: line 4:" in alice.run("sync", code=1).stderr
    assert hub.files() == ["agents/alice/tools/good.md"]


def test_odd_files_are_reported_without_hanging(alice):
    os.mkfifo(alice.lessons / "pipe.md")
    alice.write(os.fsdecode(b"caf\xe9.md"), lesson())
    with (alice.lessons / "huge.md").open("wb") as sparse:
        sparse.truncate(2**28)
    found = " ".join(reasons(alice.sync(code=1)).values())
    assert all(cause in found for cause in ("regular file", "valid UTF-8", "256 KiB"))
    assert "caf" in alice.run("sync", code=1).stderr


def test_two_files_with_one_name_are_both_reported(alice, hub):
    alice.publish("tools/café.md")
    alice.write(unicodedata.normalize("NFD", "Tools/CAFÉ.md"))
    result = alice.sync(code=1)
    assert [skip["error"] for skip in result["skipped"]] == [True, True]
    assert result["commit"] is None


def test_a_secret_is_not_published_and_not_echoed(alice, hub):
    alice.write("tools/good.md")
    alice.write("tools/leak.md", lesson(rule=f"Use {token()}."))
    alice.write(f"tools/{token()}.md")
    for output in (alice.run("sync", code=1).output, str(alice.sync(code=1))):
        assert "lessons/tools/leak.md" in output
        assert "line 8" in output
        assert token()[4:].lower() not in output.lower()
    assert hub.files() == ["agents/alice/tools/good.md"]


def test_a_dry_run_changes_nothing(alice, hub):
    alice.write("tools/x.md")
    before = snapshot(alice.root)
    result = alice.sync("--dry-run")
    assert (result["published"], result["commit"]) == (["alice/tools/x"], None)
    assert (hub.tip, snapshot(alice.root)) == ("", before)


def test_pull_only_and_push_only(alice, bob, hub):
    bob.publish("tools/y.md")
    alice.write("tools/x.md")
    assert alice.sync("--pull-only")["published"] == []
    assert alice.refs() == ["bob/tools/y"]
    bob.publish("tools/z.md")
    assert alice.sync("--push-only")["published"] == ["alice/tools/x"]
    assert len(hub.files()) == 3


def test_status_tells_what_is_pending_even_offline(alice, hub):
    alice.write("tools/x.md")
    with hub.offline():
        status = alice.json("status")
    assert (status["fetched"], status["to_publish"]) == (False, ["alice/tools/x"])
    alice.publish("tools/y.md")
    (alice.lessons / "tools/x.md").unlink()
    with hub.offline():
        status = alice.json("status")
    assert (status["unchanged"], status["to_retire"]) == (1, ["alice/tools/x"])
