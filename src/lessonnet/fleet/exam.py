"""The exam before a major merge: the tests, one challenge, and the change beside the log."""

import random
from dataclasses import asdict, dataclass

from lessonnet.errors import FormatError, UsageError
from lessonnet.fleet.junit import Suite
from lessonnet.fleet.stored import write_file
from lessonnet.fleet.training import Grade, Training
from lessonnet.git.history import read_commits
from lessonnet.git.repository import Repository
from lessonnet.protocol.log import LOG_FILE, LogEntry
from lessonnet.workspace.clock import now
from lessonnet.workspace.log import read_log
from lessonnet.workspace.settings import Settings

RESULTS = "exam_results"


@dataclass(frozen=True)
class Exam:
    passed: bool
    agent: str
    time: str
    commit: str
    tests_passed: int
    tests_failed: list[str]
    challenge: Grade
    changed: list[str]
    entries: list[LogEntry]
    """Those about the change's commits, or about a file that it touches."""
    unlogged: list[str]
    """The change's commits that have no entry."""
    path: str


def sit_exam(
    settings: Settings, solver: str, base: str | None, test: str | None, timeout: float | None
) -> Exam:
    agent, training, repository = (
        settings.require_agent(),
        Training(settings),
        Repository(settings.root),
    )
    challenge = random.choice(training.bootcamp.require())
    head = repository.resolve("HEAD")
    bases = (
        repository.resolve(name) for name in ([base] if base else ["main", "master", "HEAD~1"])
    )
    start = next((it for it in bases if it and (base or it != head)), None if base else head)
    if not head or not start:
        raise UsageError(f"git knows no commit {base or 'HEAD'} in {settings.root}")
    try:
        results = Suite(test or challenge.test, settings.root).run(settings.root)
        passed, failed = len(results.passed), sorted(results.failed)
    except FormatError as error:
        passed, failed = 0, [str(error)]
    grade = training.solve(challenge, solver, timeout)
    commits = [it for it in read_commits(settings.root, [f"{start}..{head}"]) if it.edits]
    changed = sorted({edit.path for commit in commits for edit in commit.edits})
    log = read_log(settings.root / LOG_FILE)
    time = now()
    exam = Exam(
        passed=bool(passed) and not failed and grade.passed,
        agent=agent,
        time=time.isoformat(),
        commit=head,
        tests_passed=passed,
        tests_failed=failed,
        challenge=grade,
        changed=changed,
        entries=[
            it
            for it in log
            if any(it.is_about(c.id) for c in commits) or any(path in it.text for path in changed)
        ],
        unlogged=[c.id for c in commits if not any(it.is_about(c.id) for it in log)],
        path=f"{RESULTS}/{time:%Y%m%dT%H%M%SZ}-{agent}-{random.getrandbits(16):04x}.json",
    )
    write_file(settings.root / exam.path, "exam", asdict(exam))
    return exam
