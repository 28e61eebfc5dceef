"""What a repository's history teaches: its fixes, reverts, slips, debts and moves.

Each signal gives only its few best cases, and only about files that are still there.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from pathlib import Path, PurePosixPath

from lessonnet.git.history import Commit, is_source
from lessonnet.git.run import git
from lessonnet.learn.observation import Observation, Signal, clipped, phrases, sentence

MOST_EACH = 3
RECENT = 600
"""After so many commits, nobody looks for a file in its old place."""
QUICK_SECONDS = 24 * 3600

_FIX = re.compile(r"(?i)\b(?:fix(?:e[sd])?|bug|crash|regression|hotfix)\b")
_ISSUE = re.compile(r"(?i)(?:#|\bgh-|/issues/)(\d+)|\b((?-i:[A-Z]{2,10})-\d+)")
_FEATURE = re.compile(r"(?i)(?:implement|add support|support|introduce|make|keep|allow|move)\b")
_DEFECT = re.compile(
    r"(?i)\b(?:crash\w*|bug|errors?|null|nil|none|broken?|regression|leak|race|off.by.one|guard"
    r"|empty|missing|wrong|fail\w*|exception|import)\b"
)
_SLIP = re.compile(
    r"(?i)\b(?:oops|forgot\w*|missed|missing|follow[- ]?up|fixup|hotfix|fix(?:e[sd])?|again)\b"
)
_COSMETIC = re.compile(
    r"(?i)\b(?:typos?|docs?|documentation|\d+\.\d+\.\d+|docstrings?|lint\w*|style|comments?|spelling|format\w*|mypy|typ(?:e|ing)s?|release|version|bump)\b"
)
_NO_REASON = re.compile(
    r"(?im)^(?:this reverts commit|[\w-]+-by:|(?:fix|clos|resolv|ref|see)\w*:? \S+$|pr-url"
    r"|https?:|[*-] ).*"
)


class Signals:
    def __init__(
        self, repository: Path, commits: Sequence[Commit], present: set[str], project: str
    ) -> None:
        self._repository, self._present, self._project = repository, present, project
        self._commits = [commit for commit in commits if len(commit.parents) < 2]
        self._reverted = {it.reverts[:7] for it in commits if it.reverts}
        self._fixes = [it for it in self._commits if self._is_fix(it)]

    def observations(self) -> Iterator[Observation]:
        for signal in (
            self._issue_fixes,
            self._reverts,
            self._follow_ups,
            self._tests,
            self._debts,
            self._moves,
        ):
            yield from islice(signal(), MOST_EACH)

    def _is_fix(self, commit: Commit) -> bool:
        says_so = _FIX.search(commit.subject) or re.search(r"(?i)\bfixes:? (?:#|http)", commit.body)
        undone = commit.reverts or commit.id[:7] in self._reverted
        return bool(
            says_so
            and not _FEATURE.match(_subject(commit))
            and self._file(commit)
            and not undone
            and not _COSMETIC.search(commit.subject)
        )

    def _file(self, commit: Commit) -> str | None:
        return next((path for path in commit.code if path in self._present), None)

    def _issue_fixes(self) -> Iterator[Observation]:
        for commit in sorted(self._fixes, key=lambda it: (not _reason(it), not it.tests)):
            if issue := _ISSUE.search(f"{commit.subject}\n{commit.body}"):
                file, name = self._file(commit), issue[2] or f"#{issue[1]}"
                tests = [it for it in commit.tests if it in self._present and "conftest" not in it]
                rule = (
                    f'When you change `{file}`, keep the fix for {name}: "{_subject(commit)}". '
                    f"{_reason(commit)}"
                )
                rule += "".join(f" `{path}` guards it." for path in tests[:1])
                yield self._lesson("fix", commit.id, _subject(commit), rule, [commit], file)

    def _reverts(self) -> Iterator[Observation]:
        by_id = {commit.id[:7]: commit for commit in self._commits}
        subjects = Counter(commit.subject for commit in self._commits)
        for commit in sorted(self._commits, key=lambda it: not _reason(it)):
            quoted = re.match(r'Revert "(.*)"', commit.subject)
            original = by_id.get((commit.reverts or "")[:7])
            subject = original.subject if original else quoted[1] if quoted else ""
            came_back = (
                commit.id[:7] in self._reverted
                or subjects[subject] > 1
                or subject.startswith("Revert")
            )
            kept = [it.path for it in commit.edits if it.path in self._present]
            file = self._file(commit) or (kept[0] if kept and _reason(commit) else None)
            if subject and file and not came_back and not _COSMETIC.search(subject):
                rule = (
                    f'Do not redo "{clipped(subject, 120)}" in `{file}`: it was reverted. '
                    f"{_reason(commit)}"
                )
                yield self._lesson("revert", commit.id, subject, rule, [commit], file, "negative")

    def _follow_ups(self) -> Iterator[Observation]:
        for later, first in pairwise(self._commits):
            quick = later.author == first.author and 0 <= later.time - first.time < QUICK_SECONDS
            file = self._file(first)
            if (
                not (quick and file and _SLIP.search(later.subject))
                or later.reverts
                or _COSMETIC.search(later.subject)
            ):
                continue
            touched = {it.path for it in first.edits}
            admits = re.search(
                r"(?i)\b(?:oops|forgot\w*|missed|follow[- ]?up|fixup)\b", later.subject
            )
            forgotten = [it.path for it in later.edits if it.path in self._present - touched]
            if admits and forgotten:
                rule = (
                    f"When you change `{file}`, check `{forgotten[0]}` too. Leaving it out took a "
                    f'follow-up: "{_subject(later)}".'
                )
            elif file in later.code and (admits or _DEFECT.search(later.subject)):
                rule = (
                    f'When you change `{file}` as in "{_subject(first)}", check what had to be '
                    f'patched within a day: "{_subject(later)}".'
                )
            else:
                continue
            yield self._lesson(
                "follow-up", later.id, _subject(later), rule, [later, first], file, "negative"
            )

    def _tests(self) -> Iterator[Observation]:
        """Tests that came with a fix, or in the commit after it."""
        after = {first: later for later, first in pairwise(self._commits) if not later.code}
        guards: dict[tuple[str | None, str], list[Commit]] = defaultdict(list)
        for fix in self._fixes:
            tests = fix.tests or (after[fix].tests if fix in after else [])
            file = self._file(fix)
            for path in [it for it in tests if it in self._present][:1]:
                named_for_it = PurePosixPath(file or "").stem in PurePosixPath(path).stem
                folder = path.rpartition("/")[0]
                guards[file, path if named_for_it or not folder else f"{folder}/"].append(fix)
        told: set[str | None] = set()
        for (file, tests_file), fixes in sorted(guards.items(), key=lambda it: -len(it[1])):
            if not told & {file, tests_file} and (fixes[1:] or not told):
                told |= {file, tests_file}
                rule = (
                    f"When you fix a bug in `{file}`, add a regression test to `{tests_file}`, as "
                    f'was done for "{_subject(fixes[0])}".'
                )
                yield self._lesson(
                    "test", f"{file} {tests_file}", f"Test fixes to {file}", rule, fixes, file
                )

    def _debts(self) -> Iterator[Observation]:
        if not self._commits[1:]:
            return
        newest, oldest = self._commits[0], self._commits[-1]
        now, then = self._markers("HEAD"), self._markers(oldest.id)
        for file, growth in (now - then).most_common():
            if growth >= 3:
                rule = (
                    f"Read the TODO and FIXME notes in `{file}` before you build on it, and add "
                    f"none: they have grown from {then[file]} to {now[file]}."
                )
                yield self._lesson(
                    "debt", file, f"Open notes in {file}", rule, [newest], file, "negative"
                )

    def _markers(self, commit: str) -> Counter[str]:
        found = git(
            "grep", "-I", "-c", "-z", "-w", "-E", "TODO|FIXME", commit, "--", cwd=self._repository
        )
        counts = re.findall(r"(?m)^\w+:(.*)\0(\d+)$", found.text)
        return Counter({path: int(count) for path, count in counts if is_source(path)})

    def _moves(self) -> Iterator[Observation]:
        for commit in self._commits[:RECENT]:
            edits = [it for it in commit.edits if is_source(it.path) and "/." not in f"/{it.path}"]
            here = [it for it in edits if it.path in self._present]
            moved = [it for it in here if it.status == "R" and it.old_path not in self._present]
            new = [it for it in here if it.status == "A"]
            shrunk = max(edits, key=lambda it: it.removed - it.added, default=None)
            lost = shrunk.removed - shrunk.added if shrunk else 0
            new = [it for it in new if shrunk and _is_near(it.path, shrunk.old_path)]
            if shrunk and new and lost >= 10 and 0.5 <= sum(it.added for it in new) / lost <= 3:
                names = "`, `".join(it.path for it in new[:4])
                rule = (
                    f"Code from `{shrunk.old_path}` was split out into `{names}`. Look for it and "
                    "extend it there."
                )
                yield self._lesson(
                    "split",
                    commit.id,
                    f"{shrunk.old_path} was split",
                    rule,
                    [commit],
                    shrunk.old_path,
                )
            elif moved:
                more = f", with {len(moved) - 1} more files" if moved[1:] else ""
                rule = (
                    f"`{moved[0].old_path}` is now `{moved[0].path}`{more}. Use the new path, and "
                    "do not bring back the old."
                )
                yield self._lesson(
                    "move",
                    commit.id,
                    f"{moved[0].old_path} has moved",
                    rule,
                    [commit],
                    moved[0].old_path,
                )

    def _lesson(
        self,
        kind: str,
        key: str,
        title: str,
        rule: str,
        commits: Sequence[Commit],
        file: str | None,
        signal: Signal = "positive",
    ) -> Observation:
        path = PurePosixPath(file or "")
        return Observation(
            kind=kind,
            key=f"{self._project} {key}",
            title=clipped(title, 70),
            rule=rule,
            keywords=(
                "/".join(path.parts[-2:]),
                *(
                    phrases(title, 2)
                    if key == commits[0].id and kind not in ("move", "split")
                    else ()
                ),
            ),
            signal=signal,
            confidence=0.5,
            sources=tuple(f"{self._project}@{commit.id[:10]}" for commit in commits),
            task_type="refactor" if kind in ("move", "split", "debt") else "bugfix",
            context=f"In {self._project}.",
        )


def _is_near(new: str, old: str) -> bool:
    path = PurePosixPath(old)
    inside = PurePosixPath(new).is_relative_to(path.parent) or f"/{path.stem}/" in f"/{new}"
    return inside and new.endswith(path.suffix)


def _subject(commit: Commit) -> str:
    return clipped(
        re.sub(r"^(?:\w+(?:\(.*?\))?|\w+ #\d+): |\s*\(#\d+\)$", "", commit.subject).rstrip("."), 120
    )


def _reason(commit: Commit) -> str:
    """The first paragraph of the message that explains something."""
    paragraphs = (" ".join(it.split()) for it in _NO_REASON.sub("", commit.body).split("\n\n"))
    return next(
        (sentence(clipped(it, 220)) for it in paragraphs if it.count(" ") >= 3 and it[-1] != ":"),
        "",
    )
