"""An agent's own branch: what it asks of the shared one, and where to open the request."""

import re
from dataclasses import dataclass
from urllib.parse import quote

from lessonnet.git.repository import FileChange, Repository
from lessonnet.network.mirror import BRANCHES


@dataclass(frozen=True)
class Request:
    changes: list[FileChange]
    """Since the branch left the shared one."""
    overtaken: bool
    """Whether the agent's directory on the shared branch has changed since then too."""


def request_of(repository: Repository, tip: str, branch: str, home: str) -> Request:
    """Contents are compared, not ancestry, so a merge, a squash and a rebase all look alike."""
    if (fork_point := repository.merge_base(tip, branch)) is None:
        return Request([], overtaken=True)
    changes = repository.changes(fork_point, branch)
    landed = repository.changes(fork_point, tip, home) if fork_point != tip else []
    return Request([], False) if landed == changes else Request(changes, bool(landed))


def request_link(network: str, fork: str | None, shared_branch: str, agent: str) -> str | None:
    """None where the network has no web address."""
    target, source = _on_the_web(network), _on_the_web(fork or network)
    if not target or not source:
        return None
    branch = quote(BRANCHES + agent)
    if "gitlab" in source[0]:
        query = f"merge_request%5Bsource_branch%5D={branch}"
        return f"{'/'.join(source)}/-/merge_requests/new?{query}"
    if "bitbucket" in source[0]:
        return f"{'/'.join(source)}/pull-requests/new?source={branch}"
    owner = f"{source[1].partition('/')[0]}:" if source != target else ""
    return f"{'/'.join(target)}/compare/{quote(shared_branch)}...{owner}{branch}?expand=1"


def _on_the_web(url: str) -> tuple[str, str] | None:
    """The site, and the repository's path on it."""
    url = url.rstrip("/").removesuffix(".git")
    if found := re.fullmatch(r"(https?://)(?:[^/]*@)?([^/]+)/(.+)", url):
        return found[1] + found[2], found[3]
    ssh = r"ssh://(?:[^/]*@)?([^/:]+)(?::\d+)?/(.+)|(?:[^/]*@)?([^/:]{2,}):([^/].*)"
    if found := re.fullmatch(ssh, url):
        return f"https://{found[1] or found[3]}", found[2] or found[4]
    return None
