"""`--network-dir`: a user's own clone, which names the network and is kept up to date."""

from dataclasses import dataclass
from pathlib import Path

from lessonnet.errors import UnreachableError, UsageError
from lessonnet.git.run import git
from lessonnet.network.mirror import TIP, Mirror
from lessonnet.network.remote import Remote, resolve_url

_TRANSPORT_SETTINGS = r"^(http\.|credential\.|url\.|user\.|core\.sshcommand$)"


@dataclass(frozen=True)
class Clone:
    path: Path

    def create(self, remote: Remote, timeout: float) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        cloned = git("clone", "--", remote.url, self.path, cwd=self.path.parent, timeout=timeout)
        if not cloned.ok:
            raise UnreachableError(f"cannot clone {remote}: {cloned.failure_message}")

    def origin(self) -> Remote:
        # Without the test for `.git`, git would find whichever repository is above the folder.
        if not (self.path / ".git").exists():
            raise UsageError(
                f"{self.path} is not a git clone; give --network-dir a clone of the network, "
                "or give --network the network's URL or path"
            )
        url = git("config", "--get", "remote.origin.url", cwd=self.path)
        if not url.ok:
            raise UsageError(
                f"{self.path} is not a clone with a remote named origin; "
                "add the network there with `git remote add origin URL`"
            )
        push_url = git("config", "--get", "remote.origin.pushurl", cwd=self.path)
        # CI systems put their credentials in the clone's own settings.
        settings = git(
            *("config", "--local", "--includes", "-z", "--get-regexp", _TRANSPORT_SETTINGS),
            cwd=self.path,
        )
        pairs = (entry.partition("\n") for entry in settings.text.split("\0") if entry)
        return Remote(
            url=resolve_url(url.text, self.path),
            push_url=resolve_url(push_url.text, self.path) if push_url.ok else None,
            config=tuple((key, value if typed else "true") for key, typed, value in pairs),
        )

    def fast_forward(self, mirror: Mirror, branch: str) -> str | None:
        """Bring the clone to the fetched tip, or say why it was left as it is."""
        tracking = f"refs/remotes/origin/{branch}"
        if git("symbolic-ref", "-q", "HEAD", cwd=self.path).text != f"refs/heads/{branch}":
            return f"it is not on the branch {branch}"
        if git("status", "--porcelain", "--untracked-files=no", cwd=self.path).output:
            return "it has uncommitted changes"
        for step in (
            ("fetch", "--quiet", "--no-tags", str(mirror.path), f"+{TIP}:{tracking}"),
            ("merge", "--quiet", "--ff-only", "--no-overwrite-ignore", tracking),
        ):
            if not (result := git(*step, cwd=self.path)).ok:
                return result.failure_message
        return None
