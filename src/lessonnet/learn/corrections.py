"""From a transcript's talk: a user's correction that would hold another time."""

import re

from lessonnet.learn.observation import Observation, clipped, phrases, sentence
from lessonnet.matching.words import content_words, terms, words
from lessonnet.recall.text import without_injected
from lessonnet.trust.scrubber import scrub

MAX_MESSAGE_CHARACTERS = 2000
MAX_SENTENCES = 3

_NOT_THE_USERS = re.compile(r"(?ms)<([\w-]+)>.*?</\1>|```.*?```|^>[^\n]*")
_A_LESSON = re.compile(r"(?m)^#+ (?:Relevant Lessons|Rule\b)|(?i:\blessons? (?:says?|said|reads))")
_OBJECTION = re.compile(
    r"(?i)^\W*(?:(?:no|nope|wrong|stop|wait|actually|incorrect|not quite|again"
    r"|(?:that|this|it)(?:['\u2019]s| is) (?:wrong|incorrect|not right"
    r"|not it))\s*[,.!:;\u2014-]+\s*)+"
)
_STANDING = re.compile(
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
_POINTING = {"right", "wrong", "thing", "things", "way", "like", "try", "file", "correct", "meant"}
_PASSING = re.compile(
    r"(?i)\b(?:worry|mind|thanks?|for now|this time|yet|let['\u2019]s|my|that['\u2019]s (?:all"
    r"|fine))\b"
)


def correction(message: str, source: str) -> Observation | None:
    """`message` is one that follows something that the agent did."""
    if len(message) > MAX_MESSAGE_CHARACTERS or _A_LESSON.search(message):
        return None
    text = scrub(_NOT_THE_USERS.sub(" ", without_injected(message)))
    text = re.sub(r"(?i)^no (?=use\b)", "No, ", text)
    objection = _OBJECTION.match(text)
    parts = re.split(r"(?<=[.!?])\s+", text[objection.end() if objection else 0 :])
    parts = [
        it
        for it in parts
        if not it.endswith(("?", ":")) and "***" not in it and not _PASSING.search(it)
    ]
    if not any((_DIRECTIVE if objection else _STANDING).search(it) for it in parts):
        return None
    first = 0 if objection else next(at for at, it in enumerate(parts) if _STANDING.search(it))
    return from_advice(" ".join(parts[first : first + MAX_SENTENCES]), source, "correction")


def from_advice(text: str, source: str, kind: str) -> Observation | None:
    rule = clipped(re.sub(r"(?i)^please ", "", scrub(text)), 400)
    if (
        len(words(rule)) < 3
        or not {*content_words(rule)} - _POINTING
        or rule.startswith(("<", "["))
    ):
        return None  # "don't do that" means nothing outside its conversation
    rule = sentence(rule[0].upper() + rule[1:] if rule.split()[0].isalpha() else rule)
    forbids = re.search(r"(?i)^(?:never|don['\u2019]?t|do not|stop|avoid)\b", rule)
    quoted = [span for span in re.findall(r"`([^`]+)`", rule) if len(span) > 3]
    negations = [it for it in words(rule) if it in ("not", "never", "no", "t", "before", "after")]
    return Observation(
        kind=kind,
        key=" ".join([*terms(rule), *negations]),
        title=clipped(rule.rstrip("."), 70),
        rule=rule,
        keywords=tuple(dict.fromkeys([*quoted[:2], *phrases(rule)])),
        signal="negative" if forbids else "positive",
        confidence=0.6,
        sources=(source,),
    )
