"""What is allowed in a lesson, but keeps it from doing its job."""

from lessonnet.protocol.lesson import Lesson
from lessonnet.protocol.names import Ref
from lessonnet.trust.secrets import find_secrets


def weaknesses(lesson: Lesson, ref: Ref) -> list[str]:
    header = lesson.document.header
    checks = {
        "it has no `## Rule` section": not lesson.section("rule"),
        "it has no trigger under `match`, so gptme will never show it": not (
            lesson.keywords or lesson.patterns or lesson.tools
        ),
        "gptme ignores a top-level `keywords`": "keywords" in header.data,
        "gptme discards `match` and `status` beside `globs`": "globs" in header.data,
        "gptme ends the frontmatter early at the `---` inside it": "---" in header.text,
        "gptme skips a file whose name holds `template`": "template" in ref.slug,
    }
    secrets = [f"line {s.line} holds what looks like {s.kind}" for s in find_secrets(lesson.text)]
    return [warning for warning, applies in checks.items() if applies] + secrets[:10]
