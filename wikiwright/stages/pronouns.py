"""Spells out what "it" or "she" stands for, so that a sentence can stand alone on a page."""

import re
from collections.abc import Sequence

from wikiwright.stages.model import Model
from wikiwright.stages.words import content, find_name

_PRONOUN = re.compile(
    r"\b(?:[Ii]t(?=s (?:got|an?|been|so|not|too|really)\b)|(?:[Ii]t|[Ss]he|[Hh]e|[Tt]hey|them)\b)"
)
_EMPTY = re.compile(
    r"\bit(?:['’]s| is| was)(?: \w+){1,4} (?:to|how|that|when|chatting|talking|discussing)\b"
    r"|\bit(?:['’]s| is) (?:going|like|more)\b|\b(?:got|get|appreciate|about) it\b|['’]s it\b"
    r"|\bit (?:\w+ly )?(?:sounds|seems|makes|depends|feels like|looks like|would|must)\b",
    re.IGNORECASE,
)
_POINTS_BACK = re.compile(
    r"^(?:It|Its|She|He|They|Their|This|That|These|Those)\b|\b(?:it|them|him|[Hh]is|[Hh]er)\b"
    r"|\b(?:one|that|this|those)\.$|\b(?:that|those) \w+\.$"
)
# This many words before a pronoun in its own sentence hold what it stands for.
_OWN_SUBJECT_WORDS = 5


def has_pronoun(sentence: str) -> bool:
    return _PRONOUN.search(sentence) is not None and not _EMPTY.search(sentence)


def points_back(statement: str) -> bool:
    """Whether a reader needs the words before it."""
    return _POINTS_BACK.search(statement) is not None


def lacks_subject(statement: str) -> bool:
    return re.match(r"(?:It|Its|She|He|His|Her|They|Their|Th[eo]se|That)\b", statement) is not None


def find_referent(
    model: Model, earlier: Sequence[str], sentence: str
) -> tuple[int, int, int] | None:
    """What the first pronoun stands for: which of `[*earlier, sentence]` names it, and where."""
    pronoun = _PRONOUN.search(sentence)
    if pronoun is None:
        return None
    answer = model.write("refer", text=" ".join([*earlier, sentence]), pronoun=pronoun[0])
    name = re.sub(r"^(?:the|an?|my) ", "", answer.strip(' ".'), flags=re.IGNORECASE)
    if name.lower() == "none" or not content(name):
        return None
    for index, text in reversed(list(enumerate([*earlier, sentence[: pronoun.start()]]))):
        if found := find_name(name, text):
            before = text[: found.start()]
            determiner = re.search(r"\b(?:the|an?|my|our)\s+(?:\w+\s+)?$", before, re.IGNORECASE)
            return index, determiner.start() if determiner else found.start(), found.end()
        # If the talk moved on in between, the pronoun can't reach further back.
        if (
            len(content(text)) >= _OWN_SUBJECT_WORDS
            if index == len(earlier)
            else not has_pronoun(text)
        ):
            return None
    return None


def with_referent(sentence: str, referent: str) -> str:
    pronoun = _PRONOUN.search(sentence)
    if pronoun is None:
        return sentence
    name = re.sub(r"^(?:an?|the) ", "the ", referent, flags=re.IGNORECASE)
    name = re.sub(r"^(?:My|Our) ", lambda owner: owner[0].lower(), name)
    rest = re.sub(r"^['’]?s (?=been|got)", " has ", sentence[pronoun.end() :])
    rest = re.sub(r"^['’]re\b", " are", re.sub(r"^['’]?s\b", " is", rest))
    reading = sentence[: pronoun.start()] + name + rest
    return reading[0].upper() + reading[1:]
