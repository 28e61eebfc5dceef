"""A person's machine, with a home and a PATH of its own, on which `setup` finds only its hosts."""

import json
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

from support.fleet import Agent, git, write
from support.hooks import Reply

HOOK_FILES = {"claude-code": ".claude/settings.json", "codex": ".codex/hooks.json"}


class Machine(Agent):
    """Commands run in `root`, which is no workspace. `hosts` are programs that are never run."""

    def __init__(self, folder, git_name=None, hosts=("claude",)):
        super().__init__(folder, git_name)
        self.home, self.bin = folder / "home", folder / "bin"
        self.personal = self.home / ".local/share/lessonnet/personal"
        self.lessons = self.personal / "lessons"
        self.env = {"HOME": str(self.home), "PATH": str(self.bin)}
        self.home.mkdir()
        self.bin.mkdir()
        (self.bin / "git").symlink_to(shutil.which("git"))
        (self.bin / "lessonnet").symlink_to(Path(sys.executable).with_name("lessonnet"))
        for program in hosts:
            self.add_program(program)
        if git_name:
            self.tell_git("user.name", git_name)

    def add_program(self, name):
        write(self.bin / name, "#!/bin/sh\nexit 1\n").chmod(0o755)

    def tell_git(self, key, value):
        git("config", "--file", self.home / ".gitconfig", key, value, cwd=self.home)

    def setup(self, *arguments, code=0):
        return self.json("setup", "--yes", *arguments, code=code)

    def settings(self):
        return tomllib.loads((self.personal / "lessonnet.toml").read_text())

    def enter_clone(self, url):
        """Go into a repository whose origin is `url`, which is never contacted."""
        self.root = self.home / url.rpartition("/")[2].removesuffix(".git")
        git("init", self.root, cwd=self.home)
        git("remote", "add", "origin", url, cwd=self.root)

    def hooks(self, host="claude-code"):
        """The commands in the host's settings for the user, by event."""
        file = self.home / HOOK_FILES[host]
        events = json.loads(file.read_text()).get("hooks", {}) if file.exists() else {}
        return {
            event: [hook["command"] for group in groups for hook in group["hooks"]]
            for event, groups in events.items()
        }

    def fire(self, host, session, event, **payload):
        """Run an event's hook as the host would: through the shell, in a process of its own."""
        payload |= {"hook_event_name": event, "session_id": session, "cwd": str(self.root)}
        [command] = self.hooks(host)[event]
        done = subprocess.run(
            command,
            shell=True,
            input=json.dumps(payload),
            cwd=self.root,
            env=os.environ | self.env,
            capture_output=True,
            text=True,
        )
        assert (done.returncode, done.stderr) == (0, "")
        return Reply(done.stdout)
