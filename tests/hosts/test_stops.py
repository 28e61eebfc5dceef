"""A known mistake is stopped before it happens, and no agent is left in a loop."""

import time

import pytest

from support.hooks import Session, rule

NPM = {"commands": ["npm install"]}


@pytest.fixture
def session(alice):
    return Session(alice)


@pytest.mark.parametrize("host", ["claude-code", "codex"])
@pytest.mark.parametrize("name", ["s", ""])
def test_a_stop_gives_the_rule_and_the_file_and_lets_a_repeat_through(alice, host, name):
    alice.write("js/pnpm.md", rule(match=NPM))
    session = Session(alice, name, host=host)
    assert session.run("echo 'never npm install'").silent
    reason = session.run("cd web && npm install").refusal
    for part in ("Use pnpm here.", "lessons/js/pnpm.md", "same call again"):
        assert part in reason
    assert session.run("cd web &&  npm install").silent
    assert session.run("npm install left-pad").refusal
    assert Session(alice, "other", host=host).run("cd web && npm install").refusal


def test_a_lesson_stops_though_it_was_shown_or_the_budget_is_nothing(alice, session):
    alice.write("x.md", rule(match=NPM, always=True))
    assert session.start().context
    alice.configure("[recall]\nbudget = 0")
    assert session.run("npm install").refusal


def test_many_lessons_refuse_a_call_only_once_between_them(alice, session):
    for number in range(8):
        alice.write(f"{number}.md", rule(f"Rule {number}.", NPM))
    assert session.run("npm install").refusal
    assert session.run("npm install").silent


def test_an_agent_that_rewords_its_call_each_time_gets_through(alice, session, monkeypatch):
    alice.write("x.md", rule(match=NPM))
    stopped = [bool(session.run(f"npm install # {number}").refusal) for number in range(5)]
    assert stopped == [True, True, True, False, False]
    later = time.time() + 600
    monkeypatch.setattr(time, "time", lambda: later)
    assert session.run("npm install # another day").refusal


def test_a_block_always_refuses_and_says_to_ask(alice, session):
    alice.write("x.md", rule(match=NPM, action="Block"))
    for _ in range(5):
        assert "ask the person" in session.run("npm install").refusal


def test_remind_adds_the_rule_and_refuses_nothing(alice, session):
    alice.write("x.md", rule(match=NPM, action="remind"))
    reply = session.run("npm install")
    assert ("pnpm" in reply.context, reply.refusal) == (True, "")


@pytest.mark.parametrize(("how", "blocks"), [("hand", True), ("policy", False), ("trust", True)])
def test_another_agents_block_is_a_stop_unless_a_person_chose_it(alice, bob, how, blocks):
    bob.write("js/x.md", rule(match=NPM, action="block"))
    bob.sync()
    if how == "hand":
        alice.vote("bob/js/x")
    else:
        alice.configure("[policy]\nexplore = 1")
        assert alice.sync()["probation"] == ["bob/js/x"]
    assert Session(alice, "before").run("npm install").refusal
    if how == "trust":
        alice.configure("trust = ['bob']")
    for name in "abcdefgh":  # a lesson that stops is never withheld, even on probation
        assert Session(alice, name).run("npm install").refusal
    assert bool(Session(alice, "a").run("npm install").refusal) == blocks


def test_what_a_command_wrote_is_seen_at_once_and_an_edit_at_the_next_prompt(alice, bob, session):
    file = alice.write("x.md", rule("Use pipx.", {"commands": ["pip install"]}))
    bob.write("js/x.md", rule(match=NPM))
    bob.sync()
    assert session.run("npm install").silent
    alice.vote("bob/js/x")
    assert session.run("npm install").refusal
    alice.edit(file, "pip install", "conda install")
    assert Session(alice, "new").run("conda install x").refusal
    alice.edit(file, "conda install", "mamba install")
    session.prompt("go on")
    assert session.run("mamba install x").refusal


def test_each_subagent_is_stopped_for_itself(alice, session):
    def is_stopped(command, **who):
        reply = session.send("PreToolUse", tool_name="Bash", tool_input={"command": command}, **who)
        return bool(reply.refusal)

    alice.write("x.md", rule(match=NPM))
    for who in ({}, {"agent_id": "one"}, {"agent_id": "two"}):
        assert is_stopped("npm install", **who)
        assert not is_stopped("npm install", **who)
        assert is_stopped("npm install left-pad", **who)


def test_a_stop_with_no_session_is_not_remembered_for_ever(alice, monkeypatch):
    alice.write("x.md", rule(match=NPM))
    session = Session(alice, "")
    for day in (20_000, 20_001):
        monkeypatch.setattr(time, "time", lambda day=day: day * 86_400.0)
        assert session.run("npm install").refusal
        assert session.run("npm install").silent
