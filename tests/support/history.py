"""A repository whose history a test writes."""

from support.fleet import git, write


class Project:
    def __init__(self, path):
        self.path = path
        path.mkdir(parents=True, exist_ok=True)
        self.git("init", "--initial-branch=main")

    def git(self, *arguments):
        return git(*arguments, cwd=self.path).strip()

    def commit(self, message, files=()):
        """None deletes a file."""
        for name, text in dict(files).items():
            (self.path / name).unlink() if text is None else write(self.path / name, text)
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")
