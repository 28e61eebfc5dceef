"""People who have a personal workspace, and work in repositories elsewhere."""

from pathlib import Path

from lessonnet.protocol.lesson import parse_lesson
from support.fleet import Agent, git, write


class Author(Agent):
    """Commands run in `root`, which starts as a clone of acme/web."""

    def __init__(self, machine, name, network=None):
        super().__init__(machine, name)
        self.machine = machine
        self.personal = machine / "data/lessonnet/personal"
        self.lessons = self.personal / "lessons"
        self.settings = self.personal / "lessonnet.toml"
        address = f'network = "{network}"\n' if network else ""
        write(self.settings, f'agent = "{name}"\n{address}share_all = false\n')
        self.enter_repository("web", origin="git@forge.invalid:acme/web.git")

    def enter(self, folder):
        self.root = (self.root / folder).resolve()
        self.root.mkdir(parents=True, exist_ok=True)
        return self.root

    def enter_repository(self, name, **remotes):
        git("init", cwd=self.enter(self.machine / name))
        for remote, url in remotes.items():
            git("remote", "add", remote, url, cwd=self.root)
        return self.root

    def add(self, *arguments):
        """Return the lesson that `add` wrote."""
        return parse_lesson(Path(self.json("add", *arguments)["path"]).read_text())

    def warnings(self, *arguments):
        return self.run("add", *arguments).stderr

    def stops(self, command):
        return bool(self.json("recall", "--command", command)["lessons"])
