"""The user's own git settings, and the version of their git.

These run whichever git is first on the PATH, and pass with 2.29, 2.39 and 2.56.
"""

import shutil
import sys

import pytest

from support.fleet import Agent, Hub, git, write
from support.http import serve

X = "alice/tools/x"
CLIENT_HOOKS = ("pre-push", "pre-commit", "commit-msg", "prepare-commit-msg", "post-checkout")
STRICT = """
[user]
useConfigOnly = true
[core]
autocrlf = true
safecrlf = true
[init]
defaultObjectFormat = sha256
defaultRefFormat = reftable
[clone]
defaultRemoteName = upstream
[gpg]
program = false
[commit]
gpgSign = true
[merge]
verifySignatures = true
ff = false
[push]
gpgSign = true
pushOption = ci.skip
followTags = true
negotiate = true
default = nothing
recurseSubmodules = check
[fetch]
recurseSubmodules = true
fsckObjects = true
prune = true
pruneTags = true
[log]
showSignature = true
showRoot = false
follow = true
diffMerges = off
[diff]
orderFile = missing
external = false
noprefix = true
renames = copies
[color]
ui = always
diff = always
[i18n]
logOutputEncoding = UTF-16
[safe]
bareRepository = explicit
"""


@pytest.fixture
def settings(tmp_path):
    """Gives agents a home with these git settings, which the test's own git does not see."""

    def settings(text, *agents):
        home = write(tmp_path / "strict/.gitconfig", text).parent
        for agent in agents:
            agent.env["HOME"] = str(home)

    return settings


def script(path, text):
    write(path, f"#!/bin/sh\n{text}\n").chmod(0o755)


def refusing_hooks(folder, *names):
    """Return settings that give every repository these hooks, in each of the three ways."""
    text = f"[core]\nhooksPath = {folder}/hooks\n[init]\ntemplateDir = {folder}\n"
    for name in names:
        script(folder / "hooks" / name, f"echo my {name} hook says no >&2; exit 1")
        text += f'[hook "my-{name}"]\nevent = {name}\ncommand = false\n'
    return text


def test_strict_settings_break_nothing(join, hub, tmp_path, settings):
    hooks = refusing_hooks(tmp_path / "template", *CLIENT_HOOKS, "reference-transaction")
    with serve(hub.path) as server:
        alice, bob = join("alice", network=server.url), join("bob", network=server.url)
        settings(STRICT + hooks, alice, bob)
        alice.publish("tools/x.md")
        assert bob.sync("--network-dir", tmp_path / "clone")["warnings"] == []
        bob.set(publish="branch").publish("tools/y.md")
        assert alice.json("network", "merge")["merged"] == ["bob"]
        assert bob.sync("--network-dir", tmp_path / "clone")["warnings"] == []
    assert (tmp_path / "clone/agents/bob/tools/y.md").exists()
    assert alice.json("validate", hub.path, "--head", "main") == []
    assert alice.json("validate", tmp_path / "clone", "--base", "HEAD~1") == []
    alice.json("site", hub.path, "--output", tmp_path / "site")
    alice.json("network", "init", tmp_path / "new")
    assert len(git("rev-parse", "HEAD", cwd=tmp_path / "new").strip()) == 40


def test_the_machines_own_network_needs_no_leave_from_the_settings(tmp_path, settings):
    alice = Agent(tmp_path / "alice", "alice").init()
    script(tmp_path / "template/hooks/pre-receive", "exit 1")
    hooks = refusing_hooks(tmp_path / "template", "pre-push")
    settings(f"{STRICT}{hooks}[protocol]\nallow = never\n", alice)
    alice.env |= {"GIT_ICASE_PATHSPECS": "1", "GIT_DEFAULT_HASH": "sha256"}
    assert alice.publish("tools/x.md")["published"] == [X]


def test_the_hooks_of_a_network_on_disk_still_run(alice, hub, settings):
    settings(STRICT, alice)
    alice.write("tools/x.md")
    with hub.hook("pre-receive", "echo closed for repairs; exit 1"):
        assert "closed for repairs" in alice.sync(code=1)["error"]


def test_rewritten_urls_and_inherited_settings_are_used(join, hub, tmp_path, settings):
    inbox = Hub(tmp_path / "inbox.git")
    alice = join("alice", network="team:lessons")
    settings(f'{STRICT}[url "{hub.path}"]\ninsteadOf = team:lessons\n', alice)
    alice.env["GIT_CONFIG_PARAMETERS"] = f"'url.{inbox.path}.pushInsteadOf=team:lessons'"
    alice.publish("tools/x.md")
    assert (hub.tip, inbox.files()) == ("", [f"agents/{X}.md"])


def test_a_proxy_is_used(join, hub, settings):
    with serve(hub.path) as server, serve(hub.path) as proxy:
        server.login = "nobody"  # only the proxy lets anyone in
        alice = join("alice", network=server.url)
        settings(f"{STRICT}[http]\nproxy = http://127.0.0.1:{proxy.server_port}\n", alice)
        assert alice.publish("tools/x.md")["published"] == [X]


def test_a_setting_with_quotes_in_a_clone_reaches_git(alice, hub, tmp_path):
    git("clone", hub.path, "clone", cwd=tmp_path)
    git("config", "user.name", "O'Neil = \\!", cwd=tmp_path / "clone")
    git("config", "user.email", "o@example.invalid", cwd=tmp_path / "clone")
    alice.write("tools/x.md")
    alice.sync("--network-dir", tmp_path / "clone")
    assert hub.git("log", "--format=%cn") == "O'Neil = \\!\n"


def test_a_malformed_commit_in_the_history_stops_no_strict_reader(alice, bob, hub, settings):
    alice.publish("tools/x.md")
    tree = hub.git("rev-parse", "main^{tree}").strip()
    nobody = "<a@example.invalid> 1 +0000"
    text = f"tree {tree}\nparent {hub.tip}\nauthor {nobody}\ncommitter {nobody}\n\nNo name\n"
    commit = hub.git("hash-object", "-w", "-t", "commit", "--literally", "--stdin", stdin=text)
    hub.git("update-ref", "refs/heads/main", commit.strip())
    settings("[transfer]\nfsckObjects = true\n", bob)
    assert bob.refs() == [X]


def test_a_sync_from_a_git_hook_ignores_that_gits_options(alice, hub, tmp_path):
    git("init", cwd=alice.root)
    alice.write("tools/x.md")
    git("add", ".", cwd=alice.root)
    variables = " ".join(f"{name}={value}" for name, value in alice.env.items())
    script(tmp_path / "hooks/post-commit", f"{variables} {sys.executable} -m lessonnet sync")
    script(tmp_path / "hooks/pre-push", "exit 1")
    options = ["-c", f"core.hooksPath={tmp_path}/hooks", "-c", "push.pushOption=ci.skip"]
    git(*options, "--icase-pathspecs", "commit", "-m", "Add a lesson", cwd=alice.root)
    assert hub.files() == [f"agents/{X}.md"]


@pytest.mark.parametrize(
    ("complaint", "expected"),
    [
        ("git@forge: Permission denied (publickey).", "refused access"),
        ("Host key verification failed.", "git's settings forbid"),
        ("ssh: connect to host forge port 22: Connection refused", "cannot reach"),
        ("fatal: '/read-only/denied' does not appear to be a git repository", "cannot reach"),
    ],
)
def test_what_ssh_says_is_passed_on(join, tmp_path, complaint, expected):
    script(tmp_path / "ssh", f'echo "{complaint}" >&2; exit 255')
    alice = join("alice", network="git@forge.invalid:lessons.git")
    alice.env |= {"GIT_SSH_COMMAND": str(tmp_path / "ssh"), "GIT_TRACE": "1"}
    error = alice.sync(code=3)["error"]
    assert expected in error
    assert complaint in error
    assert "trace" not in error


def test_a_refusal_is_reported_with_its_cause(join, hub, settings):
    with serve(hub.path, login="me:opensesame") as server:
        alice = join("alice", network=server.url)
        assert "refused access" in alice.sync(code=3)["error"]
    alice.set(network=hub.path).write("tools/x.md")
    for event in ("update", "reference-transaction"):
        with hub.hook(event, "echo frozen until Monday >&2; exit 1"):
            assert "frozen until Monday" in alice.sync(code=1)["error"]
    hub.git("config", "http.receivepack", "false")
    with serve(hub.path) as server:
        error = alice.set(network=server.url).sync(code=1)["error"]
    assert "refused the push" in error
    assert "403" in error
    settings("[protocol]\nallow = never\n", alice)
    assert "git's settings forbid" in alice.sync(code=3)["error"]


def test_git_2_29_is_given_our_settings(alice, tmp_path):
    """It knows neither GIT_CONFIG_COUNT, nor `--end-of-options` in rev-parse."""
    old_git = 'case "$*" in *rev-parse*--end-of-options*) exit 1;; esac; unset GIT_CONFIG_COUNT'
    script(tmp_path / "bin/git", f'{old_git}\nexec {shutil.which("git")} "$@"')
    alice.env["PATH"] = str(tmp_path / "bin")
    alice.json("network", "init", tmp_path / "new")
    assert alice.json("validate", tmp_path / "new", "--head", "HEAD") == []


def test_an_older_git_is_told_the_version_that_is_needed(alice, tmp_path):
    script(tmp_path / "bin/git", '[ "$1" = version ] && echo git version 2.25.1 || exit 129')
    alice.env["PATH"] = str(tmp_path / "bin")
    assert "git 2.29 or later, and this is 2.25" in alice.sync(code=1)["error"]
