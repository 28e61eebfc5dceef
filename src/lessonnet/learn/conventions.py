"""The habits that a repository's code keeps to, in imports, naming, logging and errors."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from lessonnet.learn.code import Fact
from lessonnet.learn.observation import Observation

MIN_USES = 5
MIN_SHARE = 0.85

_RULES = {
    (
        "python imports",
        "relative",
    ): "Import the package's own modules relatively (`from .x import y`)",
    (
        "python imports",
        "absolute",
    ): "Import the package's own modules by their full names, not relatively",
    ("python names", "camelCase"): "Name Python functions in camelCase",
    ("python output", "logger"): "Report through the module's logger, not with `print`",
    (
        "python loggers",
        "logging.getLogger(__name__)",
    ): "Give each module `logging.getLogger(__name__)`",
    (
        "python log arguments",
        "lazy",
    ): "Pass a log message's values as arguments, not in an f-string",
    ("python chaining", "from"): "When you raise inside `except`, say `from error` or `from None`",
    ("script imports", "require"): "Load modules with `require`, not with `import`",
    ("script imports", "import"): "Load modules with `import`, not with `require`",
    ("script names", "snake_case"): "Name JavaScript functions in snake_case",
    ("script output", "logger"): "Report through the logger, not with `console`",
    ("script output", "debug"): "Trace with `debug(...)`, not with `console`",
}
"""A language's default, such as snake_case in Python, is no lesson."""
_TRIGGERS = {
    "imports": ("new module", "add an import"),
    "alias": ("new module", "add an import"),
    "names": ("new function", "add a function"),
    "chaining": ("error handling", "raise an exception"),
    "raises": ("error handling", "raise an exception"),
}
_LOGGING = ("add logging", "log message")


def conventions(facts: Iterable[Fact], project: str) -> Iterator[Observation]:
    topics: dict[str, list[Fact]] = defaultdict(list)
    for fact in facts:
        topics[fact.topic].append(fact)
    for topic, all_uses in sorted(topics.items()):
        [(variant, count)] = Counter(fact.variant for fact in all_uses).most_common(1)
        language, subject, *module = topic.split()
        rule, share = _RULES.get((topic, variant)), MIN_SHARE
        own_errors = {
            it.variant.partition("(")[0] for it in topics.get(f"{language} error types", ())
        }
        if subject == "alias" and variant:
            rule = f"Write `import {module[0]} as {variant}`"
        elif subject == "raises" and variant in own_errors:
            rule, share = f"Signal errors with the project's own `{variant}`", 0.4
        if rule and count >= max(MIN_USES, share * len(all_uses)):
            places = [f"{it.path}:{it.line}" for it in all_uses if it.variant == variant]
            yield Observation(
                kind="convention",
                key=f"{project} {topic} {variant}",
                title=rule.partition(",")[0].partition(" (")[0],
                rule=f"{rule}. {project} does so in {count} of {len(all_uses)} places.",
                keywords=_TRIGGERS.get(subject, _LOGGING),
                signal="positive",
                confidence=0.6,
                sources=tuple(places[:5]),
                task_type="coding",
            )
