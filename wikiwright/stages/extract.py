"""Extract: the things that a statement or question is about."""

import re
from dataclasses import dataclass

from wikiwright.names import fold
from wikiwright.stages.model import Model
from wikiwright.stages.words import content, find_name

_LONGEST_NAME = 80
_DETERMINER = re.compile(r"^(?:the user['’]s|the|an?|my|our|their|your)\s+")
_CALENDAR = (
    r"(?:mon|tues|wednes|thurs|fri|satur|sun)day|today|tomorrow|yesterday|tonight"
    r"|january|february|march|april|may|june|july|august|september|october|november|december"
)
_UNIT = r"(?:second|minute|hour|day|week|weekend|month|year|morning|evening|night|time|step)s?"
_NOT_A_THING = re.compile(
    rf"""(?:the\ )?(?:none|user|assistant|ai\ assistant|things?|something|stuff|questions?
        |options?|budget|tips?|thanks|help|ideas?|topics?|way|lot|interest)
    | [$€£¥].* | [\d.,:%\s]+(?:[a-z]{{1,2}}|st|nd|rd|th|euros|dollars)?(?<!\d0s)
    | (?:\S+\ )?{_UNIT}(?:\ old)? | (?:\d+\w*\ )?(?:{_CALENDAR})(?:\ \d+\w*)?
    """,
    re.IGNORECASE | re.VERBOSE,
)
_SUBJECT = re.compile(r"(?:The )?([A-Z][\w-]*(?: [A-Z\d][\w-]*)*) (?:is|was|[a-z]+s) .*\.$")
_BEFORE_VERB = re.compile(r"\b(?:user|I|user has|user is)(?: (?:just|also|now|\w+ly))* $")
_COMPARISON = re.compile(r"\bthan\b")


@dataclass(frozen=True)
class Name:
    start: int
    surface: str


def is_proper(name: str) -> bool:
    """Looks like one particular thing: it has a capital or a digit, or its script has no case."""
    return not name.islower() or any(character.isdigit() for character in name)


def extract_names(model: Model, text: str, source: str) -> list[Name]:
    """Every proper name, and a common noun that comes first, each spelled as in the source."""
    found: dict[str, Name] = {}
    subject = _SUBJECT.match(text)
    # Models tend to list what a sentence says of its subject, and leave the subject out.
    for proposed in [*model.write("extract", text=text).split(";"), subject[1] if subject else ""]:
        name = _DETERMINER.sub("", proposed.strip(' ."“”'))
        match = find_name(name, text) if len(name) <= _LONGEST_NAME else None
        if match and match.start() == 0 and name.startswith(("The ", "A ")):
            match = find_name(name.partition(" ")[2], text)
        typed = match and find_name(match[0], source)
        if match and typed and _is_thing(typed[0]) and not _is_verb(match):
            found.setdefault(fold(typed[0]), Name(match.start(), typed[0]))
    names = sorted(found.values(), key=lambda name: (name.start, -len(name.surface)))
    whole = [name for name in names if not any(_inside(name, other) for other in names)]
    return [name for name in whole if name == whole[0] or is_proper(name.surface)]


def find_domain(model: Model, earlier: str, statement: str) -> str | None:
    """The broad field for a statement that names nothing. It need not occur in the text."""
    name = model.write("domain", text=f"{earlier} {statement}".strip()).strip(' ".')
    plain = name.replace(" ", "").isalpha() and len(name.split()) <= 3
    return name if plain and _is_thing(name) else None


def _is_thing(name: str) -> bool:
    if len(name) < 2 or _NOT_A_THING.fullmatch(name) or _COMPARISON.search(name):
        return False
    return bool(content(name)) and not re.match(r"(?:the )?user\b", name, re.IGNORECASE)


def _is_verb(match: re.Match[str]) -> bool:
    return match[0].islower() and _BEFORE_VERB.search(match.string, 0, match.start()) is not None


def _inside(name: Name, other: Name) -> bool:
    end, other_end = name.start + len(name.surface), other.start + len(other.surface)
    return name != other and other.start <= name.start and end <= other_end
