"""Extract: the things that a statement or question is about."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from wikiwright.names import fold
from wikiwright.stages.model import Model
from wikiwright.stages.pronouns import points_back
from wikiwright.stages.sentences import split_sentences
from wikiwright.stages.words import (
    FOREIGN_FUNCTION_WORDS,
    FUNCTION_WORDS,
    content,
    find_name,
    is_english,
)

_LONGEST_NAME = 80
_LAST_RESORT = "Personal life"
_DETERMINER = re.compile(r"^(?:the user['’]s|the|an?|my|our|their|your)\s+")
_CALENDAR = (
    r"(?:mon|tues|wednes|thurs|fri|satur|sun)days?|today|tomorrow|yesterday|tonight"
    r"|january|february|march|april|may|june|july|august|september|october|november|december"
)
_UNIT = r"(?:second|minute|hour|day|week|weekend|month|year|morning|evening|night|time|step)s?"
_NOT_A_THING = re.compile(
    rf"""(?:the\ )?(?:none|user|assistant|ai\ assistant|things?|something|stuff|questions?
        |options?|budget|tips?|thanks|help|ideas?|topics?|way|lot|interest|tastes?|preferences?|day|life|mind)
    | (?:this|that|these|those|his|her|its)\ .*
    | [$€£¥].* | [\d.,:%\s]+(?:[a-z]{{1,2}}|st|nd|rd|th|euros|dollars)?(?<!\d0s)
    | (?:\S+\ )?{_UNIT}(?:\ old)? | (?:\d+\w*\ )?(?:{_CALENDAR})(?:\ \d+\w*)?
    """,
    re.IGNORECASE | re.VERBOSE,
)
_MEASURE = re.compile(r"^(?:[\d.]+-?[a-z]+|\d{1,2}) ")
_CAPITALIZED = re.compile(
    r"(?<=[a-z] )[A-Z][\w-]+(?: [A-Z\d][\w-]*)*(?=[.,]| (?:to|for|in|on|and|from|with|at) )"
)
_SUBJECT = re.compile(r"^(?:The )?([A-Z][\w-]*(?: [A-Z\d][\w-]*)*) (?:is|was|[a-z]+s) .*\.$")
# What follows these is a verb, or a part of something named elsewhere.
_BEFORE_NO_NAME = re.compile(
    r"\b(?:(?:user|I|user has|user is|they|who)(?: (?:just|also|now|\w+ly))*"
    r"|a bit|very|[Hh]is|[Hh]er|[Ii]ts|th(?:at|is|ose)|finds (?:it|the \w+)) $"
)
_KIND_OF = re.compile(r"[a-z]+s (?:about|on|that \w+) ")
_OBJECT = re.compile(r" (?:to|in|on|of|with|about) (.+)")
_PAST_A_DOT = re.compile(r"\.(?:[a-z\d]+|[A-Z])\b|\. [A-Z][\w-]*(?: [A-Z][\w-]+)*")
_COMPARISON = re.compile(r"\bthan\b")


@dataclass(frozen=True)
class Name:
    start: int
    surface: str


def is_proper(name: str) -> bool:
    """Looks like one particular thing: it has a capital or a number, or its script has no case."""
    return not name.islower() or any(map(str.isdigit, _MEASURE.sub("", name)))


def extract_names(model: Model, text: str, source: str) -> list[Name]:
    """Every proper name, and a common noun that comes first, each spelled as in the source."""
    proposed = _located(model.write("extract", text=text).split(";"), text, source)
    # Models skip names that the capitals give away, a sentence's subject above all.
    evident = _SUBJECT.findall(text) + (_CAPITALIZED.findall(text) if "user" in text else [])
    names = proposed + [
        name
        for name in _located(evident if is_english(source) else [], text, source)
        if is_proper(name.surface) and not any(_overlap(name, other) for other in proposed)
    ]
    kept: dict[str, Name] = {}
    for name in sorted(names, key=lambda name: -len(name.surface)):
        if not any(_overlap(name, other) for other in kept.values()):
            kept.setdefault(fold(name.surface), name)
    ordered = sorted(kept.values(), key=lambda name: name.start)
    if len(ordered) > 1 and _KIND_OF.fullmatch(source, ordered[0].start, ordered[1].start):
        # In "books about bread", the books are not the subject.
        del ordered[0]
    return [name for name in ordered if name == ordered[0] or is_proper(name.surface)]


def _located(proposals: Sequence[str], text: str, source: str) -> list[Name]:
    names = []
    for proposal in proposals:
        name = _DETERMINER.sub("", proposal.strip(' ."“”'))
        match = find_name(name, text) if len(name) <= _LONGEST_NAME else None
        if match and match.start() == 0 and name.startswith(("The ", "A ")):
            match = find_name(name.partition(" ")[2], text)
        if match and _is_dependent(match) and (inner := _OBJECT.search(match[0])):
            match = find_name(inner[1], text)
        typed = match and find_name(match[0], source)
        if match and typed and _is_thing(typed[0]) and not _is_dependent(match):
            names.append(Name(typed.start(), _whole(typed)))
    return names


def _whole(name: re.Match[str]) -> str:
    """A dot need not end a name, as in "Ursula K. Le Guin", "Mt. Kenya" and "Debian 12.5"."""
    whole, end = name[0], name.end()
    while not whole.islower() and (more := _PAST_A_DOT.match(name.string, end)):
        lacks_a_space = more[0][1:] in FUNCTION_WORDS
        if lacks_a_space or len(split_sentences(whole + more[0])) > 1:
            break
        whole, end = whole + more[0], more.end()
    return whole


def deserves_domain(statement: str) -> bool:
    """A statement that names nothing is kept under a broad field, if it can stand alone."""
    return "user" in statement and not points_back(statement)


def find_domain(model: Model, earlier: str, statement: str) -> str:
    """The broad field for a statement that names nothing. It need not occur in the text."""
    name = model.write("domain", text=f"{earlier} {statement}".strip()).strip(' ".')
    plain = name.replace(" ", "").isalpha() and len(name.split()) <= 3
    return name if plain and _is_thing(name) else _LAST_RESORT


def _is_thing(name: str) -> bool:
    if len(name) < 2 or _NOT_A_THING.fullmatch(name) or _COMPARISON.search(name):
        return False
    # In capitals it is an abbreviation, whatever it spells in another language.
    if (name.casefold() in FOREIGN_FUNCTION_WORDS and not name.isupper()) or re.fullmatch(
        r"[a-z]+(?:al|ul|te|ve)ly|[a-z]{3,}[^e]ed", name
    ):
        return False
    return bool(content(name)) and not re.match(r"(?:the )?user\b", name, re.IGNORECASE)


def _is_dependent(match: re.Match[str]) -> bool:
    is_common = match[0].split()[0].islower()
    return is_common and _BEFORE_NO_NAME.search(match.string, 0, match.start()) is not None


def _overlap(one: Name, other: Name) -> bool:
    return max(one.start, other.start) < min(n.start + len(n.surface) for n in (one, other))
