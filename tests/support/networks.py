"""A maintainer's clone, SSH keys and rosters."""

import json
import subprocess

from support.fleet import Agent, git, write


class Key:
    def __init__(self, path):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", path], check=True)
        self.path, self.public = path, path.with_suffix(".pub").read_text().strip()


def roster(top="", **agents):
    """`network.toml`. Each agent is given its table as a dict, in which keys may be `Key`s."""
    text = f'id = "test-network"\n{top}\n'
    for agent, table in agents.items():
        text += f"[agents.{agent}]\n" + "".join(
            f"{name} = {json.dumps(value, default=lambda key: key.public)}\n"
            for name, value in table.items()
        )
    return text


class Maintainer(Agent):
    """Runs commands in a clone of the network."""

    def __init__(self, machine, hub):
        super().__init__(machine, "maintainer")
        self.git("clone", hub.path, ".")

    def git(self, *arguments):
        return git(*arguments, cwd=self.root)

    def put(self, files):
        for path, content in files.items():
            (self.root / path).unlink() if content is None else write(self.root / path, content)

    def commit(self, files=()):
        self.put(dict(files))
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "-m", "By hand")

    def findings(self, *arguments):
        found = self.json("validate", *arguments, code=None)
        self.run("validate", *arguments, code=int(any(it["severity"] == "error" for it in found)))
        return found

    def rules(self, *arguments):
        return {it["rule"] for it in self.findings(*arguments)}
