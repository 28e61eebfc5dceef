"""A seeded network of lessons of real size, written straight into a bare repository."""

import random
import subprocess
from collections.abc import Iterator
from functools import cache
from itertools import accumulate
from pathlib import Path

from lessonnet.protocol.lesson import parse_lesson
from lessonnet.protocol.names import Ref
from lessonnet.protocol.records import RECORDS, Vote, dump_record

LESSONS_EACH = 100
HELD_EACH = 30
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


def published_text(ref: Ref) -> str:
    time = "'2026-01-01T00:00:00+00:00'"
    block = (
        f"network:\n  lesson_id: {ref.lesson_id}\n  agent_origin: {ref.agent}\n"
        f"  created: {time}\n  updated: {time}\n  confidence: 0.5\n"
    )
    return lesson_text(ref).replace("---\n#", f"{block}---\n#", 1)


def files(agents: int) -> Iterator[tuple[str, str]]:
    """Each agent also holds some lessons, the popular ones more often, with feedback and runs."""
    refs = [ref_of(agent, number) for agent in range(agents) for number in range(LESSONS_EACH)]
    yield from ((f"agents/{ref}.md", published_text(ref)) for ref in refs)
    draw, popularity = (
        random.Random(1),
        list(accumulate(1 / rank for rank in range(1, len(refs) + 1))),
    )
    revision = cache(lambda ref: parse_lesson(lesson_text(ref)).revision)
    since = "2026-02-01T00:00:00.000000+00:00"
    for agent in range(agents):
        votes = [
            Vote(
                ref,
                revision(ref),
                "adopted",
                since,
                draw.randint(0, 3),
                draw.randint(0, 1),
                18,
                12,
                2,
                1,
            )
            for ref in dict.fromkeys(draw.choices(refs, cum_weights=popularity, k=HELD_EACH))
        ]
        yield f"agents/agent-{agent}/{RECORDS}{agent:016x}.json", dump_record(votes)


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
