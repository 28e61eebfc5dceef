"""Learning from the changes to a repository's CI, tools and dependencies that still hold."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from lessonnet.git.history import Commit
from lessonnet.git.run import git
from lessonnet.learn.observation import Observation, clipped
from lessonnet.learn.signals.history import ProjectHistory
from lessonnet.learn.signals.messages import MAX_SUBJECT_CHARACTERS

ENOUGH_LESSONS = 6
MAX_DIFFS = 300

_CONFIG_FILE = re.compile(
    r"^(?:\.github/workflows/.*|\.circleci/.*|\.gitlab-ci\.yml|\.travis\.yml"
    r"|\.pre-commit-config\.yaml|Makefile|pyproject\.toml|setup\.(?:py|cfg)|tox\.ini"
    r"|requirements.*\.(?:txt|in)|package\.json|Cargo\.toml|go\.mod)$"
)
_MANIFEST = re.compile(r"requirements|package\.json|pyproject|setup\.py|Cargo")
_TOOLS_BY_JOB = {
    "linting": ("flake8", "pylint", "ruff", "eslint", "jshint", "tslint", "biome"),
    "formatting": ("black", "yapf", "autopep8", "ruff", "prettier", "biome"),
    "running tests": ("nose", "nosetests", "pytest", "mocha", "jest", "vitest", "ava"),
    "coverage": ("istanbul", "nyc", "c8"),
    "installing packages": ("pip-compile", "pipenv", "poetry", "pdm", "uv", "yarn", "pnpm", "bun"),
    "building": ("setuptools", "flit_core", "hatchling", "webpack", "rollup", "vite", "esbuild"),
}
_CI_SERVICES = {
    "Travis CI": ".travis.yml",
    "AppVeyor": "appveyor.yml",
    "CircleCI": ".circleci/",
    "GitHub Actions": ".github/workflows/",
    "GitLab CI": ".gitlab-ci.yml",
}
"""The file or folder that configures each service."""
_DEPENDENCY_LINE = re.compile(
    r"""(?m)^(?P<sign>[+-])\s*["']?(?P<name>[A-Za-z@][\w@/.-]*)"""
    r"""(?:["']: "[\^~]?\d|\s*(?:[<>=~]=|<)\s*\d|$).*"""
)
_ANNOUNCES_A_SWAP = re.compile(r"(?i)replac|switch|instead|migrat|swap|\buse\b")
_VERSION_CAP = re.compile(r"(?P<package>[\w.-]+)\s*(?:>=?[\d.]+,\s*)?(?P<limit><=?\s*\d[\d.]*)")


class _Change(NamedTuple):
    """A change to the tooling, worded as a lesson."""

    title: str
    rule: str
    keywords: tuple[str, ...]


class _Diff(NamedTuple):
    """What a commit did to the configuration files: the whole patch, and its two kinds of line."""

    patch: str
    removed: str
    added: str


def tooling_observations(history: ProjectHistory) -> list[Observation]:
    """Return a lesson for each of the latest changes. On one subject, only the newest counts."""
    current_config = _read_current_config(history)
    commits = (commit for commit in history.commits if commit.parents and _config_paths(commit))
    by_title: dict[str, Observation] = {}
    for commit in islice(commits, MAX_DIFFS):
        for change in _changes_in(history, commit, current_config):
            by_title.setdefault(change.title, _observation(history, commit, change))
        if len(by_title) >= ENOUGH_LESSONS:
            break
    return list(by_title.values())


def _changes_in(history: ProjectHistory, commit: Commit, current_config: str) -> Iterator[_Change]:
    """Yield a commit's changes to the tooling that today's configuration still shows."""
    yield from _dropped_ci_services(commit, history.current_paths)

    diff = _read_diff(history.repository, commit)
    if replaced_tools := list(_replaced_tools(diff, current_config)):
        yield from replaced_tools
    elif any(_MANIFEST.search(path) for path in _config_paths(commit)):
        yield from _replaced_dependency(commit, diff, current_config)
        yield from _capped_dependencies(commit, diff, current_config)


def _dropped_ci_services(commit: Commit, current_paths: set[str]) -> Iterator[_Change]:
    """Yield the CI services whose files a commit deleted, if another one is in use now."""
    in_use = [
        service
        for service, location in _CI_SERVICES.items()
        if any(path.startswith(location) for path in current_paths)
    ]
    if not in_use:
        return
    current = in_use[0]
    deleted = [edit.path for edit in commit.edits if edit.status == "D"]
    for service, location in _CI_SERVICES.items():
        if service not in in_use and any(path.startswith(location) for path in deleted):
            yield _Change(
                title="Where CI runs",
                rule=(
                    f"CI runs on {current}, from `{_CI_SERVICES[current]}`. "
                    f"{service} is no longer used."
                ),
                keywords=(service.lower(), "ci config"),
            )


def _replaced_tools(diff: _Diff, current_config: str) -> Iterator[_Change]:
    """Yield the jobs for which a diff dropped one well-known tool and took up another."""
    for job, tools in _TOOLS_BY_JOB.items():
        dropped = [
            tool
            for tool in tools
            if _mentions(diff.removed, tool) and not _mentions(current_config, tool)
        ]
        taken_up = [
            tool
            for tool in tools
            if _mentions(diff.added, tool) and _mentions(current_config, tool)
        ]
        if dropped and taken_up:
            yield _Change(
                title=f"The tool for {job}",
                rule=f"Use `{taken_up[0]}` for {job}, not `{dropped[0]}`, which it replaced.",
                keywords=(f"run {dropped[0]}", f"run {taken_up[0]}"),
            )


def _replaced_dependency(commit: Commit, diff: _Diff, current_config: str) -> Iterator[_Change]:
    """Yield the swap of exactly one dependency for another, if the commit says that it is one."""
    if not _ANNOUNCES_A_SWAP.search(commit.subject):
        return
    lines = list(_DEPENDENCY_LINE.finditer(diff.patch))
    removed = {line["name"] for line in lines if line["sign"] == "-"}
    added = [line["name"] for line in lines if line["sign"] == "+"]
    dropped = [name for name in removed if not _mentions(current_config, name)]
    taken_up = [name for name in added if name not in removed and _mentions(current_config, name)]
    if len(dropped) == 1 and len(taken_up) == 1:
        yield _Change(
            title=f"{dropped[0]} was replaced",
            rule=f"Depend on `{taken_up[0]}`, not on `{dropped[0]}`, which it replaced.",
            keywords=(dropped[0],),
        )


def _capped_dependencies(commit: Commit, diff: _Diff, current_config: str) -> Iterator[_Change]:
    """Yield the upper limits that a commit put on packages that its subject names."""
    subject = clipped(commit.subject, MAX_SUBJECT_CHARACTERS)
    for line in diff.added.split("\n"):
        cap = _VERSION_CAP.search(line)
        if not cap:
            continue
        package = cap["package"]
        limit = cap["limit"]
        still_holds = cap.group() in current_config
        is_new = limit not in diff.removed
        is_deliberate = package.lower() in commit.subject.lower()
        if still_holds and is_new and is_deliberate:
            yield _Change(
                title=f"{package} is capped",
                rule=f'Keep `{package}` at `{limit}`. It was capped on purpose: "{subject}".',
                keywords=(f"upgrade {package}", f"update {package}"),
            )


def _observation(history: ProjectHistory, commit: Commit, change: _Change) -> Observation:
    subject = clipped(commit.subject, MAX_SUBJECT_CHARACTERS)
    return Observation(
        kind="tooling",
        key=f"{history.project} {change.title}",
        title=change.title,
        rule=change.rule,
        keywords=change.keywords,
        signal="positive",
        confidence=0.55,
        sources=(history.cite(commit),),
        task_type="tooling",
        context=f'In {history.project}, since "{subject}".',
    )


def _config_paths(commit: Commit) -> list[str]:
    return [edit.path for edit in commit.edits if _CONFIG_FILE.match(edit.path)]


def _read_current_config(history: ProjectHistory) -> str:
    """Return the text of all of today's configuration files, one after another."""
    paths = sorted(path for path in history.current_paths if _CONFIG_FILE.match(path))
    if not paths:
        return ""
    return _git_text(history.repository, "show", *(f"HEAD:{path}" for path in paths))


def _read_diff(repository: Path, commit: Commit) -> _Diff:
    parent = commit.parents[0]
    paths = _config_paths(commit)
    patch = _git_text(repository, "diff-tree", "-p", "-U0", parent, commit.id, "--", *paths)
    lines = patch.split("\n")
    removed = [line for line in lines if line.startswith("-") and not line.startswith("--- ")]
    added = [line for line in lines if line.startswith("+") and not line.startswith("+++ ")]
    return _Diff(patch=patch, removed="\n".join(removed), added="\n".join(added))


def _mentions(text: str, name: str) -> bool:
    """Return whether text has a name as a whole word, and not as the tail of `another-name`."""
    return bool(re.search(rf"(?i)(?<!\w)(?<!\w-){re.escape(name)}(?!\w)", text))


def _git_text(repository: Path, *arguments: str) -> str:
    return git("--literal-pathspecs", *arguments, cwd=repository).text
