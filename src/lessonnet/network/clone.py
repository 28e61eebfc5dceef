"""`--network-dir`: a user's own clone, which names the network and is kept up to date."""

from dataclasses import dataclass
from pathlib import Path

from lessonnet.errors import UsageError
from lessonnet.git.run import GitResult, git
from lessonnet.network.mirror import TIP, Mirror
from lessonnet.network.refusals import transfer_error
from lessonnet.network.remote import ALLOW_PATHS, DEFAULT_BRANCH, Remote, resolve_url

_TRANSPORT_SETTINGS = r"^(http\.|credential\.|url\.|user\.|core\.sshcommand$)"


@dataclass(frozen=True)
class Clone:
    """A clone of the network that belongs to the user, and that we only ever fast-forward."""

    path: Path

    def create(self, remote: Remote, timeout: float) -> None:
        """Clone the network to `path`."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        # Git before 2.31 is not told an empty network's branch, and must guess as the mirror does.
        command = (
            "-c",
            f"init.defaultBranch={DEFAULT_BRANCH}",
            "clone",
            "--",
            remote.url,
            self.path,
        )
        cloned = git(*command, cwd=self.path.parent, config=remote.config, timeout=timeout)
        if not cloned.ok:
            raise transfer_error(remote.url, cloned)

    def origin(self) -> Remote:
        """Return the network that this is a clone of, with the settings needed to reach it."""
        # Without the test for `.git`, git would find whichever repository is above the folder.
        if not (self.path / ".git").exists():
            raise UsageError(
                f"{self.path} is not a git clone; give --network-dir a clone of the network, "
                "or give --network the network's URL or path"
            )
        url = self._git("config", "--get", "remote.origin.url")
        if not url.ok:
            raise UsageError(
                f"{self.path} is not a clone with a remote named origin; "
                "add the network there with `git remote add origin URL`"
            )
        push_url = self._git("config", "--get", "remote.origin.pushurl")
        return Remote(
            url=resolve_url(url.text, self.path),
            push_url=resolve_url(push_url.text, self.path) if push_url.ok else None,
            config=self._transport_settings(),
        )

    def fast_forward(self, mirror: Mirror, branch: str) -> str | None:
        """Bring the clone to the fetched tip, or return why it was left as it is."""
        tracking = f"refs/remotes/origin/{branch}"
        if self._git("symbolic-ref", "-q", "HEAD").text != f"refs/heads/{branch}":
            return f"it is not on the branch {branch}"
        if self._git("status", "--porcelain", "--untracked-files=no").output:
            return "it has uncommitted changes"
        fetch = ("fetch", "--quiet", "--no-tags", mirror.path, f"+{TIP}:{tracking}")
        fetched = git(*fetch, cwd=self.path, config=ALLOW_PATHS)
        if not fetched.ok:
            return fetched.failure_message
        merged = self._git("merge", "--quiet", "--ff-only", "--no-overwrite-ignore", tracking)
        if not merged.ok:
            return merged.failure_message
        return None

    def _transport_settings(self) -> tuple[tuple[str, str], ...]:
        """Return the clone's own settings for reaching a host. CI systems put credentials there."""
        listing = self._git(
            "config", "--local", "--includes", "-z", "--get-regexp", _TRANSPORT_SETTINGS
        )
        settings = []
        for entry in listing.text.split("\0"):
            if "\n" in entry:
                key, _, value = entry.partition("\n")
                settings.append((key, value))
            elif entry:
                settings.append((entry, "true"))  # what git takes a key with no value to mean
        return tuple(settings)

    def _git(self, *arguments: str | Path) -> GitResult:
        return git(*arguments, cwd=self.path)
