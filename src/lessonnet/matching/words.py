"""Splitting a text into words and terms.

A *content word* is a word that is not mere grammar. A *term* is the stem of a content word.
"""

import re
from functools import cache, lru_cache

# Grammar, and the words in which any rule on any subject is phrased.
_STOP_WORDS = frozenset(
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
    ahead continue correct explain fine finish great hello hi next nice ok okay perfect proceed
    sound stop sure wait
"""
UNSPACED = (
    "\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Tibetan, Burmese and Khmer
    "\u3041-\u30fa\u30fc\u3400-\u9fff\U00020000-\U0003134f"  # kana and Han
    "\uac00-\ud7a3"  # Hangul, which joins its particles to a word
)
"""The scripts that do not set a word apart by spaces. Each pair of characters stands for a word."""
# To `\w`, an accent or a vowel sign is no letter, and would cut its word in two.
_MARKS = "\u0300-\u036f\u05b0-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
_RUN_OR_WORD = rf"([{UNSPACED}]+)|((?:[^\W_{UNSPACED}]|[{_MARKS}])+)"
# The grammar of Japanese, Chinese and Korean, as it looks in pairs of characters.
_UNSPACED_GRAMMAR = (
    "[\u3041-\u309f]+|.?[的了是我你请吗呢吧这那把をはがのに].?|一[个下]|[不需]要|使用|可以"
    "|[합습입]니|니다|[하주]세|세요|해[주줘야]"
)


def words(text: str) -> list[str]:
    """Return the words of a text in lower case, in any script."""
    if text.isascii():  # the general pattern takes longer to compile than a whole recall
        return re.findall("[a-z0-9]+", text.lower())

    import unicodedata

    found: list[str] = []
    for run, word in re.findall(_RUN_OR_WORD, unicodedata.normalize("NFKC", text).casefold()):
        found += character_pairs(run) if run else [word]
    return found


def character_pairs(run: str) -> list[str]:
    """Return each two adjacent characters of a run, or the run itself if it has only one."""
    return [run[start : start + 2] for start in range(max(1, len(run) - 1))]


def content_words(text: str) -> list[str]:
    """Return the words that say what a text is about."""
    return [word for word in words(text) if not _is_grammar(word)]


def _is_grammar(word: str) -> bool:
    if word.isascii():
        return word in _STOP_WORDS
    return re.fullmatch(_UNSPACED_GRAMMAR, word) is not None


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    """Return the Snowball stem of a lower-case word, so that `pushed` finds `push`."""
    from Stemmer import Stemmer

    stemmer = Stemmer("english", 0)  # a new one each time, as threads cannot share one
    return str(stemmer.stemWord(word))


def terms(text: str) -> list[str]:
    """Return the stems of a text's content words."""
    return [stem(word) for word in content_words(text)]


def is_common(keyword: str) -> bool:
    """Tell whether a lower-case keyword is an everyday word, or so short that it is inside many."""
    if len(keyword) <= 2:
        return keyword.isascii()
    return keyword in _STOP_WORDS or stem(keyword) in _everyday_terms()


@cache
def _everyday_terms() -> frozenset[str]:
    return frozenset(stem(word) for word in EVERYDAY_WORDS.split())
