"""The words of a text that say what it is about."""

import re
import unicodedata
from functools import cache, lru_cache
from pathlib import Path

# Grammar, and the words in which any rule on any subject is phrased.
_EMPTY_WORDS = frozenset(
    """
    a about above after again against all also always am an and another any anything are as at
    avoid be because been before being below between both but by can cannot could did do does doing
    don done down during e each either else etc even ever every everything few first for from g get
    gets give go had has have having he her here him his how i if in instead into is it its itself
    just keep least let ll make makes making may me might more most much must my need needs never
    no nor not of off on once one only onto or other others our out over own per prefer put rather
    re s same shall she should so some something such t take than that the their them then there
    these they this those through to too under unless until up upon us use used uses using ve very
    via was way we were what whatever when whenever where whether which while who whose why will
    with within without would yet you your
    """.split()  # noqa: SIM905
)
# The words that any day's work with an agent is sure to bring up.
EVERYDAY_WORDS = """
    add agent answer api app ask bad bash branch bug build call case change check class code command
    commit config create data day debug directory doc document edit end error example fail feature
    file find fix folder function git github good help idea import input install issue job know
    lesson line list log look main message method model name new note now number open output path
    plan please problem program project push python question read repo request result return review
    right run save script see server set shell show start state step string system task tell test
    text thank thing think time tool try type update user value version want work write wrong yes
"""
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"  # Thai, kana and Han: pairs stand for words
_WORD = rf"(?=([{_UNSPACED}]{{2}}))|([^\W_{_UNSPACED}]+)"


def words(text: str) -> list[str]:
    if text.isascii():  # the general pattern takes longer to compile than a recall may
        return re.findall("[a-z0-9]+", text.lower())
    folded = unicodedata.normalize("NFKC", text).casefold()
    return [pair or word for pair, word in re.findall(_WORD, folded)]


def content_words(text: str) -> list[str]:
    return [word for word in words(text) if word not in _EMPTY_WORDS]


def terms(text: str) -> list[str]:
    return [_stem(word) for word in content_words(text)]


def is_common(text: str) -> bool:
    """Whether a lower-case keyword is an everyday word, or so short that it is inside many."""
    if len(text) <= 2:
        return text.isascii()
    return text in _EMPTY_WORDS or _stem(text) in _everyday()


@cache
def _everyday() -> frozenset[str]:
    return frozenset(map(_stem, EVERYDAY_WORDS.split()))


def senses(term: str) -> list[str]:
    """The thesaurus's groups that hold a term, each under a name that no word has."""
    return _thesaurus().get(term, [])


def synonyms() -> list[list[str]]:
    text = Path(__file__).with_name("thesaurus.txt").read_text(encoding="utf-8")
    return [line.split() for line in text.splitlines() if not line.startswith("#")]


@cache
def _thesaurus() -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for number, group in enumerate(synonyms()):
        for term in set(map(_stem, group)):
            groups.setdefault(term, []).append(f"~{number}")
    return groups


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    from Stemmer import Stemmer  # the hook imports this module, and never stems with it

    return str(Stemmer("english", 0).stemWord(word))  # a stemmer cannot be shared by threads
