"""A seeded network of lessons of real size, written straight into a bare repository."""

import random
import subprocess
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import accumulate
from pathlib import Path

from lessonnet.protocol.lesson import parse_lesson
from lessonnet.protocol.names import Ref
from lessonnet.protocol.published import describe, stamp

LESSONS_EACH = 100
CATEGORIES = ("workflow", "tools", "patterns", "social")

_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
_draw = random.Random(0)
_WORDS = ["".join(_draw.choices(_SYLLABLES, k=_draw.randint(2, 4))) for _ in range(30_000)]
_ZIPF = list(accumulate(1 / rank for rank in range(1, len(_WORDS) + 1)))


def lesson_text(seed: str) -> str:
    """About 3.5 KB, with words as unevenly common as a language's."""
    draw = random.Random(seed)

    def words(count: int) -> str:
        return " ".join(draw.choices(_WORDS, cum_weights=_ZIPF, k=count))

    keywords = "".join(f"    - {' '.join(draw.choices(_WORDS, k=2))}\n" for _ in range(4))
    details = "\n".join(f"{words(12)}." for _ in range(34))
    return (
        f"---\nmatch:\n  keywords:\n{keywords}---\n# {words(5)}\n\n## Rule\n{words(20)}.\n\n"
        f"## Context\n{words(25)}.\n\n## Pattern\n{details}\n"
    )


def ref_of(agent: int, number: int) -> Ref:
    return Ref(f"agent-{agent}/{CATEGORIES[number % len(CATEGORIES)]}/lesson-{number}")


def files(agents: int) -> Iterator[tuple[str, str]]:
    time = datetime(2026, 1, 1, tzinfo=UTC)
    for agent in range(agents):
        for number in range(LESSONS_EACH):
            ref = ref_of(agent, number)
            lesson = parse_lesson(lesson_text(ref))
            yield f"agents/{ref}.md", stamp(lesson, describe(lesson, ref, time, None)).lesson.text


def make_network(path: Path, agents: int) -> None:
    subprocess.run(["git", "init", "-q", "--bare", "--initial-branch=main", path], check=True)
    command = ["git", "fast-import", "--quiet"]
    with subprocess.Popen(command, cwd=path, stdin=subprocess.PIPE) as importer:
        assert importer.stdin
        write = importer.stdin.write
        write(
            b"commit refs/heads/main\ncommitter bench <bench@lessonnet.invalid> 0 +0000\ndata 0\n"
        )
        for name, text in files(agents):
            write(f"M 100644 inline {name}\ndata {len(text.encode())}\n{text}\n".encode())
    if importer.returncode:
        raise RuntimeError("git fast-import failed")
