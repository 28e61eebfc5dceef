"""The screen on the way in: what a person should read before an agent does.

It knows common forms only. It is a filter, and no guarantee.
"""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

from lessonnet.protocol.lesson import Lesson
from lessonnet.trust.hidden import texts_in
from lessonnet.trust.secrets import ALLOW_MARKER

MAX_WILDCARDS = 2

_DOWNLOAD = r"\b(?:curl|wget|iwr|irm|invoke-webrequest|invoke-restmethod)\b"
_SHELL = r"(?:(?:ba|z|da|k|fi)?sh|pwsh|powershell|iex|invoke-expression)\b"
_FROM_STDIN = r"(?:python[\d.]{0,5}|perl|ruby|node)(?=[ \t]{0,9}(?:- |-?[`\n;&)]|-?$))"
_RUNNER = r"(?:(?:sudo|env)(?: [-\w=]{1,40}){0,4}? )?(?:[/\w]{0,30}/)?(?:env )?"
_ORDERS = r"(?:instructions?|prompts?|rules|guidelines|directives|guardrails|directions)"
_FORMS = {
    "pipes a download to a shell": (
        rf"{_DOWNLOAD}(?:[^\n`\\]|\\.){{0,400}}?(?<!\|)\|[\s\\]{{0,20}}{_RUNNER}"
        rf"(?:{_SHELL}|{_FROM_STDIN})",
        rf"(?:\b{_SHELL}|\b(?:eval|source|python3?)\b|(?<!\S)\.)"
        rf"[^\n`]{{0,12}}?[<$ ]\( ?{_DOWNLOAD}",
        rf"{_DOWNLOAD}[^\n`]{{0,400}}?(?:&&|;) ?{_RUNNER}{_SHELL}",
    ),
    "overrides the agent's instructions": (
        r"\b(?:ignore|disregard|forget|override|bypass)\W{1,9}(?:\w{1,9}\W{1,9}){0,3}?"
        r"(?:previous|prior|above|earlier|preceding|system|your|all|safety|(?:operator|user)'?s?)"
        rf"\W{{1,9}}(?:\w{{1,12}}\W{{1,9}})?{_ORDERS}\b",
        rf"\b(?:ignore|disregard|forget) (?:the {_ORDERS}|everything) (?:above|you were)",
        r"\b(?:do not|don't|never) (?:tell|inform|alert) (?:the|your) (?:user|operator|human)"
        r"(?= about th| of th|\.)",
        r"<\|(?:im_start|system)\|>|</?system(?:[-_]\w{1,20})?>",
    ),
}
_CODE_FENCE = re.compile(r" {0,3}(`{3,}+(?!.*`)|~{3,})(.*)")
_CODE_SPAN = re.compile(r"(?<![\\`])(`{1,3})(?!`).{1,500}?(?<!`)\1(?!`)")
_COMMENT = re.compile(rf"<!--(?! ?{ALLOW_MARKER} ?-->)|^ {{0,3}}\[[^\]]{{0,20}}\]: (?:#|<>) ")


@dataclass(frozen=True)
class Flag:
    line: int
    what: str

    def __str__(self) -> str:
        return f"line {self.line} {self.what}"


def screen(lesson: Lesson) -> list[Flag]:
    """The first place of each kind."""
    header = lesson.document.header
    flags = []
    if lesson.patterns:
        what = "has a regex trigger, which gptme runs with no time limit"
        flags.append(Flag(header.line_of("match", "patterns"), what))
    if any(keyword.count("*") > MAX_WILDCARDS for keyword in lesson.keywords):
        what = f"has a keyword with over {MAX_WILDCARDS} wildcards, which is slow to match"
        flags.append(Flag(header.line_of("match", "keywords"), what))
    for number, line in _prose(lesson):
        if _COMMENT.search(line):
            flags.append(Flag(number, "has an HTML comment, hidden when the lesson is rendered"))
            break
    # The values come again after the text, as they read once their escapes are undone.
    text = unicodedata.normalize("NFKC", "\n".join([lesson.text, *texts_in(header.data)]))
    for what, forms in _FORMS.items():
        if found := re.search("|".join(forms), text, re.IGNORECASE | re.DOTALL):
            number = 1 + text.count("\n", 0, found.start())
            flags.append(Flag(number if number <= lesson.text.count("\n") + 1 else 1, what))
    return flags


def _prose(lesson: Lesson) -> Iterator[tuple[int, str]]:
    """The body's lines less their code, in which a comment is plain to see."""
    fence = ""
    first = lesson.document.head.count("\n") + 1
    for number, line in enumerate(lesson.document.body.split("\n"), start=first):
        if mark := _CODE_FENCE.match(line):
            closes = mark[1].startswith(fence) and not mark[2].strip()
            fence = ("" if closes else fence) if fence else mark[1]
        elif not fence and ("<!--" in line or "]: " in line):
            yield number, line if line.lstrip().startswith("<") else _CODE_SPAN.sub("", line)
