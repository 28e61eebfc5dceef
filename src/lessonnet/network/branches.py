"""An agent's own branch: what it asks of the shared one, and where to open the pull request."""

import re
from typing import NamedTuple
from urllib.parse import quote

from lessonnet.git.repository import FileChange, Repository
from lessonnet.network.mirror import BRANCH_PREFIX

_HTTP_URL = r"(?P<scheme>https?://)(?:[^/]*@)?(?P<host>[^/]+)/(?P<path>.+)"
_SSH_URL = r"ssh://(?:[^/]*@)?(?P<host>[^/:]+)(?::\d+)?/(?P<path>.+)"
# As in git@host:path. A single letter before the colon is a Windows drive.
_SCP_URL = r"(?:[^/]*@)?(?P<host>[^/:]{2,}):(?P<path>[^/].*)"


class BranchRequest(NamedTuple):
    """What an agent's branch asks to have merged."""

    changes: list[FileChange]
    """What it has changed since it left the shared branch."""
    overtaken: bool
    """Whether the agent's directory on the shared branch has changed since then too."""


class _WebAddress(NamedTuple):
    """Where a repository is on the web, such as `https://github.com` and `owner/name`."""

    site: str
    path: str

    @property
    def url(self) -> str:
        return f"{self.site}/{self.path}"


def branch_request(repository: Repository, tip: str, branch: str, home: str) -> BranchRequest:
    """Return what `branch` still asks of the shared branch at `tip`.

    `home` is the agent's directory. Contents are compared, and not ancestry, so a merge, a squash
    and a rebase all look alike.
    """
    fork_point = repository.merge_base(tip, branch)
    if fork_point is None:
        return BranchRequest(changes=[], overtaken=True)
    requested = repository.changes(fork_point, branch)
    landed = [] if fork_point == tip else repository.changes(fork_point, tip, home)
    if landed == requested:
        return BranchRequest(changes=[], overtaken=False)
    return BranchRequest(changes=requested, overtaken=bool(landed))


def pull_request_url(network: str, fork: str | None, shared_branch: str, agent: str) -> str | None:
    """Return the page that opens a pull request, or None if the network has no web address."""
    target = _web_address(network)
    source = _web_address(fork or network)
    if not target or not source:
        return None
    branch = quote(BRANCH_PREFIX + agent)
    if "gitlab" in source.site:
        return f"{source.url}/-/merge_requests/new?merge_request%5Bsource_branch%5D={branch}"
    if "bitbucket" in source.site:
        return f"{source.url}/pull-requests/new?source={branch}"
    # Any other host is taken to be like GitHub, which calls a fork's branch OWNER:BRANCH.
    if source != target:
        owner, _, _ = source.path.partition("/")
        branch = f"{owner}:{branch}"
    return f"{target.url}/compare/{quote(shared_branch)}...{branch}?expand=1"


def _web_address(url: str) -> _WebAddress | None:
    """Return the web address of a git URL, without its credentials. A path on disk has none."""
    url = url.rstrip("/").removesuffix(".git")
    if match := re.fullmatch(_HTTP_URL, url):
        return _WebAddress(site=match["scheme"] + match["host"], path=match["path"])
    for pattern in (_SSH_URL, _SCP_URL):
        if match := re.fullmatch(pattern, url):
            return _WebAddress(site=f"https://{match['host']}", path=match["path"])
    return None
