from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lessonnet.protocol.names import Ref
from lessonnet.protocol.records import MAX_NOTE_CHARACTERS, Note, Vote
from lessonnet.trust.scrubber import scrub, scrub_note, scrub_vote
from support.lessons import token

FRAGMENTS = ["/home/", "/root", "sam", "token", " is ", "=", "sshpass", " -p", " ", "\n", "\x1b"]
FRAGMENTS += ['"', "://", ":", "@", "*", "~", "$", "x" * 90, token()]
texts = st.lists(st.sampled_from(FRAGMENTS), max_size=30).map("".join)


@pytest.mark.parametrize(
    ("text", "scrubbed"),
    [
        ("ran sshpass -p hunter2 ssh box in /home/sam/app", "ran sshpass -p *** ssh box in ~/app"),
        (f"use {token()}", "use ghp_***"),
        ("password: \x1b hunter2", "password: ***"),
        ("see /home/sam/root/notes", "see ~/root/notes"),
        ("cloned https://sam:hunter2@host/x", "cloned https://sam:***@host/x"),
        ("see http://localhost:8080/a@b", "see http://localhost:8080/a@b"),
        ("curl -u sam.lee:hunter2 host", "curl -u sam.lee:*** host"),
        ("curl -u sam@example.com:hunter2 host", "curl -u sam@example.com:*** host"),
        ('sshpass -p "my long pass" ssh box', "sshpass -p *** ssh box"),
        ("sshpass -p hun$ter2 ssh box", "sshpass -p *** ssh box"),
        ('sshpass -p "$PASS" ssh box', 'sshpass -p "$PASS" ssh box'),
        ("password = hunter2", "password = ***"),
        ('{"password": "hunter2"}', '{"password": ***'),
        ("docker login -u sam -p hunter2", "docker login -u sam -p ***"),
        ("fix login then mkdir -p build", "fix login then mkdir -p build"),
        ("two\nlines", "two lines"),
        ("the token is refreshed hourly", "the token is *** hourly"),
        ("refresh the token hourly", "refresh the token hourly"),
    ],
)
def test_what_is_scrubbed(text, scrubbed):
    assert scrub(text) == scrubbed


@settings(max_examples=300)
@given(texts)
def test_scrubbing_twice_is_scrubbing_once(text):
    assert scrub(scrub(text)) == scrub(text)


@pytest.mark.parametrize("padding", range(262, 282))
def test_a_note_stays_within_its_length_wherever_the_cut_falls(padding):
    note = scrub_note("x" * padding + " token=q token=q")
    assert len(note) <= MAX_NOTE_CHARACTERS
    assert "q" not in note
    assert scrub_note(note) == note


def test_a_vote_keeps_everything_but_what_its_notes_give_away():
    def vote(text):
        return Vote(Ref("alice/tools/x"), "0" * 64, harmed=1, notes=(Note("harmed", text),))

    assert scrub_vote(vote("token=q in /home/sam")) == vote("token=*** in ~")


def test_a_user_without_a_home_folder_can_scrub(monkeypatch):
    def no_home():
        raise RuntimeError("Could not determine home directory.")

    monkeypatch.setattr(Path, "home", no_home)
    assert scrub("in /home/sam/app") == "in ~/app"
