"""What a sync reports."""

from dataclasses import dataclass, field

from lessonnet.network.index import NetworkIndex
from lessonnet.workspace.results import Decision, Skip
from lessonnet.workspace.settings import Settings


@dataclass(frozen=True)
class PullRequest:
    """A branch with changes that the network has yet to merge."""

    network: str
    branch: str
    link: str | None
    """The page where a person can open the pull request, if the host is known to have one."""


@dataclass(frozen=True)
class Failure:
    """Why one of several networks could not be synced."""

    network: str
    error: str
    exit_code: int


@dataclass(frozen=True)
class SyncResult:
    """What a sync published, what it received, and what went wrong."""

    published: list[str] = field(default_factory=list)
    retired: list[str] = field(default_factory=list)
    skipped: list[Skip] = field(default_factory=list)
    commit: str | None = None
    unchanged: int = 0
    refreshed: list[str] = field(default_factory=list)
    """Own lessons whose snapshot of the evidence was brought up to date."""
    recorded: bool = False
    """Whether new adoptions or feedback were published."""
    adopted: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    renamed: dict[str, str] = field(default_factory=dict)
    disabled: list[Decision] = field(default_factory=list)
    probation: list[str] = field(default_factory=list)
    """The lessons among the adopted that are on probation."""
    kept: list[Decision] = field(default_factory=list)
    """The probations that ended with the lesson kept."""
    released: list[Decision] = field(default_factory=list)
    """The probations that ended with the lesson let go."""
    network: str = ""
    network_lessons: int = 0
    network_agents: int = 0
    problems: list[Skip] = field(default_factory=list)
    """Files in the network that could not be read. They are their authors' to mend."""
    warnings: list[str] = field(default_factory=list)
    pull_requests: list[PullRequest] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    moved: dict[str, str] = field(default_factory=dict)
    """Each own lesson's new ref by its old one. `retired` and `published` list them too."""
    enabled: list[Decision] = field(default_factory=list)
    """The copies that lessonnet had disabled, for a reason that has now ended."""
    held: list[Decision] = field(default_factory=list)
    """The trusted authors' lessons and revisions that wait for a person to look at them."""

    @property
    def ok(self) -> bool:
        return not self.failures and not any(skip.error for skip in self.skipped)


def network_problems(settings: Settings, index: NetworkIndex) -> list[Skip]:
    """List the network's unreadable files. Any network but the default is named in the path."""
    prefix = "" if settings.is_default else f"{settings.network_name}:"
    return [Skip(prefix + problem.path, problem.reason, error=True) for problem in index.problems()]
