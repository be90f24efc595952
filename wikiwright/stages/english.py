"""Word-level checks on an article's English sentences, for wikify and scoring.

The reader uses none of them: what a message means is for the model to say.
"""

import re
from functools import lru_cache

import snowballstemmer

from wikiwright.domain.claims import Claim
from wikiwright.domain.dates import undated
from wikiwright.stages.spelling import words

_HEDGE = re.compile(
    r"\b(?:might|may|maybe|perhaps|probably|thinking|considering|wants?|hopes?|hoping|plans?"
    r"|planning|used to)\b"
)
_NEGATION = re.compile(
    r"n['’]t\b|\b(?:not|no|never|none|neither|nor|cannot|without|dislik\w+"
    r"|(?:do|does|did|ca|is|was|are|have|has)nt)\b",
    re.IGNORECASE,
)
FUNCTION_WORDS = frozenset(
    re.findall(
        r"\w+",
        """
        a an the this that these those i me my mine we us our ours they them their theirs he him
        his she her it its you your user users am is are was were be been being have has had having
        do does did doing don doesn didn isn aren wasn hasn haven will s t m d ll re ve
        and or but so because of in on at to for from with by as about into than then there
        also just really very quite too actually one ones some any more not no myself themselves
        what which who how why when where
        """,
    )
)
FOREIGN_FUNCTION_WORDS = frozenset(
    re.findall(
        r"\w+",
        """
        ich habe ein eine einen und ist nicht mein meine der das mit je mon ma une un est et pas le
        les des avec ai yo mi tengo una el los es que con por ho il di che sono mio eu tenho um uma
        meu minha ik heb een het niet mijn jag har och inte nie jest mam
        """,
    )
)


def stems(text: str) -> list[str]:
    """The stems of the words that carry meaning, in order."""
    return [_stem(word) for word in words(text.casefold()) if word not in FUNCTION_WORDS]


def content(text: str) -> set[str]:
    return set(stems(text))


def particulars(text: str) -> set[str]:
    """The numbers and capitalized names, less a first word, which has a capital anyway."""
    return {
        _stem(word.casefold())
        for index, word in enumerate(words(text))
        if word[0].isdigit()
        or (
            index
            and not word.islower()
            and word.lower() != word
            and word.lower() not in FUNCTION_WORDS
        )
    }


def is_english(text: str) -> bool:
    """A rough test. The word lists that check a model's answers know only English."""
    found = [word for word in words(text) if word.islower()]
    if not found:
        return text.isascii()
    common = sum(word in FUNCTION_WORDS and len(word) > 1 for word in found)
    foreign = sum(not word.isascii() or word in FOREIGN_FUNCTION_WORDS for word in found)
    return common >= foreign


def negated(text: str) -> bool:
    return _NEGATION.search(text) is not None


def is_hedged(text: str) -> bool:
    return _HEDGE.search(text) is not None


def overlap(first: Claim, second: Claim) -> float:
    """The share of the shorter claim's words, its subject aside, that the other has too."""
    one, other = (content(undated(c.text)) - content(c.subject) for c in (first, second))
    return len(one & other) / max(min(len(one), len(other)), 1)


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    # A stemmer holds state, so threads can't share one.
    return str(snowballstemmer.stemmer("english").stemWord(word.replace(",", "")))
