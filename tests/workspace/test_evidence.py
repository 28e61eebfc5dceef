import json

import pytest

from support.lessons import frontmatter, lesson, token

X, FILE = "alice/tools/x", "agents/alice/tools/x.md"


@pytest.fixture(autouse=True)
def file(alice):
    file = alice.write("tools/x.md", lesson(extra="confidence: 0.8\n"))
    alice.sync()
    return file


def test_confidence_follows_the_formula_and_show_explains_it(alice, bob, join):
    bob.vote(X, helped=8, harmed=2)
    join("carol").vote(X, helped=1)
    assert alice.standing(X) == (2, round((1.6 + 4 + 1) / (2 + 5 + 1), 3))
    shown = alice.run("show", X).stdout
    assert "bob\tyes\t8\t2\t+4 -1" in shown
    assert "claim of 0.80 + 5 helped" in shown
    assert bob.json("review", X)[0]["claimed_confidence"] == 0.8


def test_an_author_cannot_vote_for_itself(alice, bob):
    alice.vote(X, helped=5)
    assert bob.standing(X) == (0, 0.8)


def test_with_no_stated_claim_the_authors_own_outcomes_make_one(alice, bob, file):
    file.write_text(lesson())
    alice.vote(X, helped=8)
    assert bob.standing(X) == (0, 0.9)
    assert alice.sync()["commit"] is None


def test_two_machines_are_one_voter(alice, bob, join):
    bob.vote(X, helped=5)
    join("bob", machine="laptop").vote(X, helped=5)
    assert alice.standing(X) == (1, round(6.6 / 7, 3))


def test_an_edited_copy_gives_no_evidence(alice, bob):
    bob.vote(X)
    bob.edit(bob.copy(X), "Do ", "Never do ")
    assert not bob.json("feedback", X, "--harmed")["counted"]
    bob.sync()
    assert alice.standing(X) == (0, 0.8)
    bob.edit(bob.copy(X), "Never do ", "Do ")
    bob.sync()
    assert alice.standing(X) == (1, 0.8)


def test_machines_that_disagree_about_a_copy_settle(alice, bob, join):
    laptop = join("bob", machine="laptop")
    for machine in (bob, laptop):
        machine.vote(X)
    bob.edit(bob.copy(X), "Do ", "Never do ")
    commits = [machine.sync()["commit"] for machine in (bob, laptop, bob, laptop)]
    assert commits[2:] == [None, None]
    assert alice.standing(X)[0] == 1


def test_the_snapshot_is_refreshed_in_one_round_without_touching_updated(alice, bob, hub):
    before = frontmatter(hub.read(FILE))["network"]
    bob.vote(X, helped=1)
    result = alice.sync()
    assert (result["published"], result["refreshed"]) == ([], [X])
    assert frontmatter(hub.read(FILE))["network"] == before | {"adoption_count": 1}
    assert [agent.sync()["commit"] for agent in (bob, alice)] == [None, None]


def test_the_author_hears_of_a_dispute_and_the_lesson_stays(alice, bob):
    bob.vote(X)
    bob.json("feedback", bob.copy(X), "--harmed", "--reason", "Breaks\non \x1b[31mWindows")
    bob.sync()
    alice.sync()
    assert alice.json("status")["disputed"] == [X]
    assert "bob says that alice/tools/x harmed: Breaks on [31mW" in alice.run("status").stdout
    assert [found["disputed"] for found in alice.json("list")] == [True]
    assert bob.adoption(X)["disputed"]


def test_a_control_character_in_a_published_note_is_shown_escaped(alice, bob, hub):
    bob.vote(X)
    bob.json("feedback", X, "--harmed", "--reason", "Breaks on Windows")
    bob.sync()
    [path] = [path for path in hub.files() if "bob/_meta/records" in path]
    hub.commit({path: hub.read(path).replace("Windows", "\\u001b[31mWindows")})
    alice.sync()
    assert "bob says that alice/tools/x harmed: Breaks on \\x1b[31mW" in alice.run("status").stdout


def test_records_give_away_no_secret_no_home_and_no_private_name(bob, hub, tmp_path):
    bob.write("tools/merger.md", lesson("merger", extra="share: false\n"))
    bob.vote(X)
    bob.json("feedback", "bob/tools/merger", "--helped")
    assert token() not in bob.run("feedback", X, "--helped", "--reason", token(), code=1).output
    bob.json("feedback", X, "--helped", "--reason", f"See {tmp_path}/home/notes")
    bob.sync()
    [record] = [hub.read(path) for path in hub.files() if "records" in path]
    assert "merger" not in record
    assert "See ~/notes" in record


def test_feedback_needs_a_lesson_that_is_here_and_one_verdict(bob):
    bob.sync()
    assert "not adopted here" in bob.json("feedback", X, "--helped", code=1)["error"]
    bob.json("feedback", X, code=2)
    bob.json("feedback", X, "--helped", "--reason", "x" * 281, code=2)


@pytest.mark.parametrize(
    "fault", [{"helped": -1}, {"helped": float("nan")}, {"stance": "adopted", "since": "soon"}]
)
def test_a_bad_record_is_reported_and_counts_for_nothing(alice, hub, fault):
    vote = {"ref": X, "revision": alice.show(X)["revision"], "harmed": 5} | fault
    hub.commit({"agents/eve/_meta/records/a.json": json.dumps({"version": 1, "votes": [vote]})})
    assert "record.schema.json" in alice.sync()["problems"][0]["reason"]
    assert alice.standing(X) == (0, 0.8)


def test_removing_a_record_removes_its_evidence(alice, bob, hub):
    bob.vote(X, helped=2)
    assert alice.standing(X) == (1, 0.9)
    hub.commit({path: None for path in hub.files() if "records" in path})
    assert alice.standing(X) == (0, 0.8)
