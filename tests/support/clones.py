"""Workspaces that are kept in git."""

from support.fleet import Agent, git


class Clone(Agent):
    """An agent whose workspace is a git repository."""

    @classmethod
    def first(cls, machine, name, network):
        clone = cls(machine, name).init(network)
        clone.git("init", "--initial-branch=main")
        clone.commit()
        return clone

    def git(self, *arguments):
        return git(*arguments, cwd=self.root).strip()

    def commit(self):
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "-m", "Work")
        return self.git("rev-parse", "HEAD")

    def clone(self, machine, *options):
        """A new machine, which has nothing but what is committed here."""
        other = Clone(machine, self.name)
        git("clone", *options, self.root.as_uri(), other.root, cwd=machine)
        return other
