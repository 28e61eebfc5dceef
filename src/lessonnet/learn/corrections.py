"""Learning from what people say: a correction or advice that would hold another time too."""

import re

from lessonnet.learn.observation import (
    MAX_TITLE_CHARACTERS,
    Observation,
    clipped,
    phrases,
    sentence,
)
from lessonnet.matching.words import content_words, terms, words
from lessonnet.recall.text import without_injected
from lessonnet.trust.scrubber import scrub

MAX_MESSAGE_CHARACTERS = 2000
MAX_SENTENCES = 3

_MAX_RULE_CHARACTERS = 400
_MIN_RULE_WORDS = 3
_MIN_CODE_SPAN_CHARACTERS = 4
_MAX_CODE_SPANS = 2

_NOT_THE_USERS_WORDS = re.compile(r"(?ms)<([\w-]+)>.*?</\1>|```.*?```|^>[^\n]*")
"""Tags, code blocks and quotations."""
_QUOTES_A_LESSON = re.compile(
    r"(?m)^#+ (?:Relevant Lessons|Rule\b)|(?i:\blessons? (?:says?|said|reads))"
)
_OBJECTION = re.compile(
    r"(?i)^\W*(?:(?:no|nope|wrong|stop|wait|actually|incorrect|not quite|again"
    r"|(?:that|this|it)(?:['\u2019]s| is) (?:wrong|incorrect|not right"
    r"|not it))\s*[,.!:;\u2014-]+\s*)+"
)
_GENERAL_RULE = re.compile(
    r"(?i)^(?:please |you should |you must )?(?:never|always|don['\u2019]?t|do not|stop \w+ing)\b"
    r"|\b(?:from now on|we (?:never|always|only|don['\u2019]?t|do not|use)|I told you)\b"
    r"|\buse\b.{1,80}(?:\binstead\b|\bnot\b|\brather than\b)"
    r"|\bwrong\b.{1,80}\b(?:must|should)\b|\b(?:before|after) (?:every|each)\b"
)
_DIRECTIVE = re.compile(
    r"(?i)\b(?:use[sd]?|run|never|always|don['\u2019]?t|do not|must|should|instead|put|keep|prefer"
    r"|call(?:ed)?|name[ds]?|write|go(?:es)?|lives?|starts?|ends?|needs?)\b"
    r"|\b(?:is|are)\b.*[`/_]"
)
_PASSING_REMARK = re.compile(
    r"(?i)\b(?:worry|mind|thanks?|for now|this time|yet|let['\u2019]s|my"
    r"|that['\u2019]s (?:all|fine))\b"
)
_PROHIBITION = re.compile(r"(?i)(?:never|don['\u2019]?t|do not|stop|avoid)\b")
_VAGUE_WORDS = frozenset(
    {"right", "wrong", "thing", "things", "way", "like", "try", "file", "correct", "meant"}
)
_REVERSING_WORDS = frozenset({"not", "never", "no", "t", "before", "after"})
"""These tell a rule from its opposite, so its key keeps them. The "t" is that of "don't"."""


def from_correction(message: str, source: str) -> Observation | None:
    """Return the rule in a user's message, if it has one.

    The message must follow something that the agent did: an opening message is only the task.
    """
    if len(message) > MAX_MESSAGE_CHARACTERS or _QUOTES_A_LESSON.search(message):
        return None
    text = scrub(_NOT_THE_USERS_WORDS.sub(" ", without_injected(message)))
    sentences = _from_start_of_rule(text)
    if not sentences:
        return None
    return from_advice(" ".join(sentences[:MAX_SENTENCES]), source, kind="correction")


def from_advice(text: str, source: str, kind: str) -> Observation | None:
    """Word some advice as a lesson, unless it is too vague to be one."""
    rule = clipped(re.sub(r"(?i)^please ", "", scrub(text)), _MAX_RULE_CHARACTERS)
    if not _stands_alone(rule):
        return None
    rule = sentence(_capitalised(rule))
    reversing_words = [word for word in words(rule) if word in _REVERSING_WORDS]
    return Observation(
        kind=kind,
        key=" ".join([*terms(rule), *reversing_words]),
        title=clipped(rule.rstrip("."), MAX_TITLE_CHARACTERS),
        rule=rule,
        keywords=_keywords(rule),
        signal="negative" if _PROHIBITION.match(rule) else "positive",
        confidence=0.6,
        sources=(source,),
    )


def _from_start_of_rule(text: str) -> list[str]:
    """Return a message's statements from where its rule starts, or none if it states no rule.

    After an objection such as "No, ...", any directive is a correction. Without one, a sentence
    must itself say that it holds in general.
    """
    text = re.sub(r"(?i)^no (?=use\b)", "No, ", text)
    if objection := _OBJECTION.match(text):
        statements = _statements(text[objection.end() :])
        return statements if any(map(_DIRECTIVE.search, statements)) else []

    statements = _statements(text)
    for index, statement in enumerate(statements):
        if _GENERAL_RULE.search(statement):
            return statements[index:]
    return []


def _statements(text: str) -> list[str]:
    """Split text into sentences, and keep those that could be part of a rule."""
    statements = []
    for candidate in re.split(r"(?<=[.!?])\s+", text):
        asks_or_introduces = candidate.endswith(("?", ":"))
        held_a_secret = "***" in candidate
        if not (asks_or_introduces or held_a_secret or _PASSING_REMARK.search(candidate)):
            statements.append(candidate)
    return statements


def _stands_alone(rule: str) -> bool:
    """Return whether a rule means something outside its conversation. "Don't do that" does not."""
    if len(words(rule)) < _MIN_RULE_WORDS or rule.startswith(("<", "[")):
        return False
    return any(word not in _VAGUE_WORDS for word in content_words(rule))


def _capitalised(rule: str) -> str:
    """Start a rule with a capital, unless it starts with something like a path or a flag."""
    first_word = rule.split()[0]
    return rule[0].upper() + rule[1:] if first_word.isalpha() else rule


def _keywords(rule: str) -> tuple[str, ...]:
    """Return a rule's triggers: what it puts in backticks, and then phrases of its prose."""
    code_spans = [
        span for span in re.findall(r"`([^`]+)`", rule) if len(span) >= _MIN_CODE_SPAN_CHARACTERS
    ]
    return tuple(dict.fromkeys([*code_spans[:_MAX_CODE_SPANS], *phrases(rule)]))
