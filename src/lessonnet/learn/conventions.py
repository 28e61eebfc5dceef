"""Learning the habits that a repository's code keeps to, in imports, naming, logging and errors."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from lessonnet.learn.code import Fact
from lessonnet.learn.observation import Observation

MIN_USES = 5
MIN_SHARE = 0.85
MIN_SHARE_OF_OWN_ERROR = 0.4
"""Lower, because a project raises built-in errors beside its own."""

_MAX_SOURCES = 5

_RULES = {
    "python imports": {
        "relative": "Import the package's own modules relatively (`from .x import y`)",
        "absolute": "Import the package's own modules by their full names, not relatively",
    },
    "python names": {"camelCase": "Name Python functions in camelCase"},
    "python output": {"logger": "Report through the module's logger, not with `print`"},
    "python loggers": {
        "logging.getLogger(__name__)": "Give each module `logging.getLogger(__name__)`"
    },
    "python log arguments": {
        "lazy": "Pass a log message's values as arguments, not in an f-string"
    },
    "python chaining": {"from": "When you raise inside `except`, say `from error` or `from None`"},
    "script imports": {
        "require": "Load modules with `require`, not with `import`",
        "import": "Load modules with `import`, not with `require`",
    },
    "script names": {"snake_case": "Name JavaScript functions in snake_case"},
    "script output": {
        "logger": "Report through the logger, not with `console`",
        "debug": "Trace with `debug(...)`, not with `console`",
    },
}
"""By topic and variant. A language's default, such as snake_case in Python, is no lesson."""
_KEYWORDS_BY_SUBJECT = {
    "imports": ("new module", "add an import"),
    "alias": ("new module", "add an import"),
    "names": ("new function", "add a function"),
    "chaining": ("error handling", "raise an exception"),
    "raises": ("error handling", "raise an exception"),
}
_LOGGING_KEYWORDS = ("add logging", "log message")
"""For every other subject that has a rule."""


class _Convention(NamedTuple):
    """A rule, and the share of a topic's uses that must follow it for it to be a habit."""

    rule: str
    keywords: tuple[str, ...]
    min_share: float


def convention_observations(facts: Iterable[Fact], project: str) -> Iterator[Observation]:
    """Yield a lesson for each topic on which the code nearly always makes the same choice."""
    by_topic: dict[str, list[Fact]] = defaultdict(list)
    for fact in facts:
        by_topic[fact.topic].append(fact)

    for topic, uses in sorted(by_topic.items()):
        [(variant, count)] = Counter(fact.variant for fact in uses).most_common(1)
        convention = _convention(topic, variant, by_topic)
        if not convention or count < MIN_USES or count < convention.min_share * len(uses):
            continue
        places = [f"{fact.path}:{fact.line}" for fact in uses if fact.variant == variant]
        first_clause = convention.rule.partition(",")[0].partition(" (")[0]
        yield Observation(
            kind="convention",
            key=f"{project} {topic} {variant}",
            title=first_clause,
            rule=f"{convention.rule}. {project} does so in {count} of {len(uses)} places.",
            keywords=convention.keywords,
            signal="positive",
            confidence=0.6,
            sources=tuple(places[:_MAX_SOURCES]),
            task_type="coding",
        )


def _convention(topic: str, variant: str, by_topic: dict[str, list[Fact]]) -> _Convention | None:
    """Return the convention of choosing a variant, if that choice is worth teaching."""
    language, subject, *details = topic.split()
    keywords = _KEYWORDS_BY_SUBJECT.get(subject, _LOGGING_KEYWORDS)
    if subject == "alias" and variant:
        module = details[0]
        return _Convention(f"Write `import {module} as {variant}`", keywords, MIN_SHARE)
    if subject == "raises" and variant in _own_errors(language, by_topic):
        rule = f"Signal errors with the project's own `{variant}`"
        return _Convention(rule, keywords, MIN_SHARE_OF_OWN_ERROR)
    if variant in _RULES.get(topic, {}):
        return _Convention(_RULES[topic][variant], keywords, MIN_SHARE)
    return None


def _own_errors(language: str, by_topic: dict[str, list[Fact]]) -> set[str]:
    """Return the names of the error classes that the project defines in a language."""
    definitions = by_topic.get(f"{language} error types", [])
    return {fact.variant.partition("(")[0] for fact in definitions}
