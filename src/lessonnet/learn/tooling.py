"""Changes to a repository's CI, tools and dependencies that still hold."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from lessonnet.git.history import Commit
from lessonnet.git.run import git
from lessonnet.learn.observation import Observation, clipped

MOST = 6
MAX_DIFFS = 300

_CONFIG = re.compile(
    r"^(?:\.github/workflows/.*|\.circleci/.*|\.gitlab-ci\.yml|\.travis\.yml|\.pre-commit-config\.yaml|Makefile"
    r"|pyproject\.toml|setup\.(?:py|cfg)|tox\.ini|requirements.*\.(?:txt|in)|package\.json|Cargo\.toml|go\.mod)$"
)
_MANIFEST = re.compile(r"requirements|package\.json|pyproject|setup\.py|Cargo")
_JOBS = {
    "linting": ("flake8", "pylint", "ruff", "eslint", "jshint", "tslint", "biome"),
    "formatting": ("black", "yapf", "autopep8", "ruff", "prettier", "biome"),
    "running tests": ("nose", "nosetests", "pytest", "mocha", "jest", "vitest", "ava"),
    "coverage": ("istanbul", "nyc", "c8"),
    "installing packages": ("pip-compile", "pipenv", "poetry", "pdm", "uv", "yarn", "pnpm", "bun"),
    "building": ("setuptools", "flit_core", "hatchling", "webpack", "rollup", "vite", "esbuild"),
}
_CI = {
    ".travis.yml": "Travis CI",
    "appveyor.yml": "AppVeyor",
    ".circleci/": "CircleCI",
    ".github/workflows/": "GitHub Actions",
    ".gitlab-ci.yml": "GitLab CI",
}
_DEPENDENCY = re.compile(
    r"""(?m)^([+-])\s*["']?([A-Za-z@][\w@/.-]*)(?:["']: "[\^~]?\d|\s*([<>=~]=|<)\s*\d|$)(.*)"""
)


def tooling(
    repository: Path, commits: Sequence[Commit], present: set[str], project: str
) -> Iterator[Observation]:
    configs = sorted(filter(_CONFIG.match, present))
    now = _git(repository, "show", *(f"HEAD:{path}" for path in configs)) if configs else ""
    told: dict[str, Observation] = {}
    changes = (
        it for it in commits if it.parents and any(_CONFIG.match(edit.path) for edit in it.edits)
    )
    for commit in islice(changes, MAX_DIFFS):
        for subject, rule, keywords in (
            *_of_ci(commit, present),
            *_of_diff(repository, commit, now),
        ):
            source = f"{project}@{commit.id[:10]}"
            context = f'In {project}, since "{clipped(commit.subject, 120)}".'
            found = Observation(
                "tooling",
                f"{project} {subject}",
                subject,
                rule,
                keywords,
                "positive",
                0.55,
                (source,),
                "tooling",
                context=context,
            )
            told.setdefault(subject, found)
        if len(told) >= MOST:
            break
    return iter(told.values())


def _of_ci(commit: Commit, present: set[str]) -> Iterator[tuple[str, str, tuple[str, ...]]]:
    used = [
        (place, name) for place, name in _CI.items() if any(it.startswith(place) for it in present)
    ]
    for place, name in _CI.items() if used else ():
        gone = any(it.status == "D" and it.path.startswith(place) for it in commit.edits)
        if gone and (place, name) not in used:
            rule = f"CI runs on {used[0][1]}, from `{used[0][0]}`. {name} is no longer used."
            yield "Where CI runs", rule, (name.lower(), "ci config")


def _of_diff(
    repository: Path, commit: Commit, now: str
) -> Iterator[tuple[str, str, tuple[str, ...]]]:
    paths = [it.path for it in commit.edits if _CONFIG.match(it.path)]
    diff = _git(repository, "diff-tree", "-p", "-U0", commit.parents[0], commit.id, "--", *paths)
    removed, added = (
        "\n".join(re.findall(rf"(?m)^[{sign}](?![{sign}]{{2}} ).*", diff)) for sign in "-+"
    )
    replaced = False
    for job, tools in _JOBS.items():
        old = [it for it in tools if _names(removed, it) and not _names(now, it)]
        new = [it for it in tools if _names(added, it) and _names(now, it)]
        if old and new:
            replaced = True
            yield (
                f"The tool for {job}",
                f"Use `{new[0]}` for {job}, not `{old[0]}`, which it replaced.",
                (f"run {old[0]}", f"run {new[0]}"),
            )
    if replaced or not any(map(_MANIFEST.search, paths)):
        return
    lines = _DEPENDENCY.findall(diff)
    before = {name for sign, name, _, _ in lines if sign == "-"}
    old = sorted(name for name in before if not _names(now, name))
    new = sorted(
        name
        for sign, name, _, _ in lines
        if sign == "+" and name not in before and _names(now, name)
    )
    meant = re.search(r"(?i)replac|switch|instead|migrat|swap|\buse\b", commit.subject)
    if len(old) == len(new) == 1 and meant:
        yield (
            f"{old[0]} was replaced",
            f"Depend on `{new[0]}`, not on `{old[0]}`, which it replaced.",
            (old[0],),
        )
    for line in added.split("\n"):
        cap = re.search(r"""([\w.-]+)\s*(?:>=?[\d.]+,\s*)?(<=?\s*\d[\d.]*)""", line)
        if (
            cap
            and cap[0] in now
            and cap[2] not in removed
            and cap[1].lower() in commit.subject.lower()
        ):
            rule = (
                f"Keep `{cap[1]}` at `{cap[2]}`. It was capped on purpose: "
                f'"{clipped(commit.subject, 120)}".'
            )
            yield f"{cap[1]} is capped", rule, (f"upgrade {cap[1]}", f"update {cap[1]}")


def _names(text: str, tool: str) -> bool:
    return bool(re.search(rf"(?i)(?<!\w)(?<!\w-){re.escape(tool)}(?!\w)", text))


def _git(repository: Path, *arguments: str) -> str:
    return git("--literal-pathspecs", *arguments, cwd=repository).text
