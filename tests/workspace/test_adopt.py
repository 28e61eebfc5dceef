import pytest

from support.fleet import reasons, snapshot
from support.lessons import frontmatter, lesson, published
from support.schemas import validator

X = "alice/tools/x"


def test_a_copy_records_where_it_came_from(alice, bob):
    alice.publish("tools/x.md")
    [listing] = bob.json("list")
    assert bob.json("adopt", X)["adopted"] == [X]
    header = frontmatter(bob.copy(X).read_text())
    validator("lesson").validate(header)
    provenance = {"adopted_from": "default", "ref": X, "revision": listing["revision"]}
    assert provenance.items() <= header["network"].items()
    assert bob.refs("--adopted") == [X]
    [adoption] = bob.json("status")["adopted"]
    assert (adoption["path"], adoption["edited"]) == (f"lessons/adopted/{X}.md", False)


def test_an_agent_with_a_hyphen_keeps_its_name(join, bob):
    join("review-bot").publish("tools/x.md")
    assert bob.json("adopt", "review-bot-tools-x")["adopted"] == ["review-bot/tools/x"]
    assert bob.copy("review-bot/tools/x").is_file()


def test_an_ambiguous_lesson_id_names_both_refs(join, bob):
    join("a-b").publish("c/d.md")
    join("a").publish("b-c/d.md")
    assert "a-b/c/d, a/b-c/d" in bob.run("adopt", "a-b-c-d", code=1).stderr


def test_equal_names_from_two_agents_are_both_kept(join, bob):
    for name in ("one", "two"):
        join(name).publish("tools/x.md")
    assert bob.json("adopt", "--all")["adopted"] == ["one/tools/x", "two/tools/x"]
    assert bob.copy("one/tools/x").read_text() != bob.copy("two/tools/x").read_text()


def test_an_adopted_lesson_is_not_published_again(alice, bob, hub):
    alice.publish("tools/x.md")
    bob.json("adopt", X)
    assert reasons(bob.sync()) == {f"lessons/adopted/{X}.md": "an adopted copy"}
    assert [path for path in hub.files() if path.endswith(".md")] == [f"agents/{X}.md"]


def test_adopting_twice_or_in_a_dry_run_writes_nothing(alice, bob):
    alice.publish("tools/x.md")
    before = snapshot(bob.root)
    assert bob.json("adopt", X, "--dry-run")["adopted"] == [X]
    assert snapshot(bob.root) == before
    bob.json("adopt", X)
    before = snapshot(bob.root)
    assert bob.json("adopt", X)["unchanged"] == [X]
    assert snapshot(bob.root) == before


def test_a_copy_is_replaced_only_by_force_which_keeps_the_edits(alice, bob):
    alice.publish("tools/x.md")
    bob.json("adopt", X)
    edited = bob.copy(X).read_text() + "\nMy note.\n"
    bob.copy(X).write_text(edited)
    alice.write("tools/x.md", lesson(rule="Newer."))
    alice.sync()
    bob.sync()
    assert "local edits" in bob.json("adopt", X, code=1)["held"][0]["reasons"][0]
    assert bob.copy(X).read_text() == edited
    [backup] = bob.json("adopt", X, "--force")["backups"]
    assert (bob.root / backup).read_text() == edited
    assert "Newer." in bob.copy(X).read_text()


def test_own_inactive_and_malformed_lessons_are_held(alice, hub):
    alice.publish("tools/x.md")
    old = published("eve/tools/old", lesson(extra="status: deprecated\n"))
    hub.commit({"agents/eve/tools/old.md": old, "agents/eve/tools/bad.md": "---\n[\n---\n"})
    alice.sync()
    result = alice.json("adopt", X, "eve/tools/old", "eve/tools/bad", "--force", code=1)
    assert (result["adopted"], len(result["held"])) == ([], 3)
    assert alice.json("review", "eve/tools/bad", code=1)[0]["valid"] is False


@pytest.mark.parametrize("origin", ["../../escape", "/tmp/escape", "'..'"])
def test_no_name_in_a_file_leads_outside_adopted(bob, origin):
    file = bob.write("../inbox/tools/x.md", published(X, agent_origin=origin))
    assert "not an agent name" in bob.run("adopt", file, code=1).stdout
    assert snapshot(bob.lessons) == {}


def test_no_name_in_a_tree_leads_outside_adopted(bob, hub):
    """Git's plumbing will store a folder named `..`, though no checkout would."""
    blob = hub.git("hash-object", "-w", "--stdin", stdin=published("eve/tools/x")).strip()
    entry = f"100644 blob {blob}\tx.md\n"
    for name in ("..", "..", "..", "eve", "agents"):
        tree = hub.git("mktree", stdin=entry).strip()
        entry = f"040000 tree {tree}\t{name}\n"
    root = hub.git("mktree", stdin=entry).strip()
    hub.git("update-ref", "refs/heads/main", hub.git("commit-tree", "-m", "m", root).strip())
    assert bob.json("adopt", "--all")["adopted"] == []


def test_a_symlink_under_adopted_is_not_followed(alice, bob, tmp_path):
    alice.publish("tools/x.md")
    (tmp_path / "elsewhere").mkdir()
    (bob.lessons / "adopted").mkdir()
    (bob.lessons / "adopted/alice").symlink_to(tmp_path / "elsewhere")
    assert "symlink" in bob.run("adopt", X, code=1).stdout
    assert snapshot(tmp_path / "elsewhere") == {}


def test_review_warns_of_what_gptme_would_misread(alice, bob):
    alice.write("tools/template-x.md", "---\nkeywords: [a]\ndescription: a --- b\n---\n# T\n")
    alice.sync()
    [review] = bob.json("review", "--all")
    assert review["valid"]
    assert len(review["warnings"]) == 5
