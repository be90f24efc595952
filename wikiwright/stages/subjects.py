"""Subjects and file: what a statement is about, and which of those is its home."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from wikiwright.domain.pages import PERSONAL_LIFE
from wikiwright.names import fold
from wikiwright.stages.model import Model
from wikiwright.stages.spelling import find_name, is_proper, words
from wikiwright.transcripts.secrets import MASK

# In a coding agent's log, these are about its project even if they don't name it.
PROJECT_KINDS = ("decision", "rule", "outcome")

_LONGEST_NAME = 80
_MOST_NAMES = 3
_AREA_WORDS = 3
_RELATION = re.compile(r"(.+?) \(([^()]+)\)")
# A relation that the answer lists after its person, and not in brackets.
_LOOSE_RELATION = re.compile(r"(?<!\)); (?:the )?user's ([a-z -]+)(?=;|$)")
# The model drops a lone letter after a number, and so names another model. "I" may be a quote's.
_MODEL_LETTER = re.compile(r"(?<=\d) [A-HJ-Z](?![\w#+-]|\.\w)")
# Every statement says "the user", which is no subject.
_NO_NAMES = ("none", "user", "assistant", fold(MASK), "secret")


@dataclass(frozen=True)
class Subjects:
    # Spelled as in the statement. A person's may end in their relation: "Omar (cousin)".
    names: list[str]
    area: str


def find_subjects(model: Model, statement: str) -> Subjects:
    return read_subjects(model.write("subjects", text=statement), statement)


def read_subjects(answer: str, statement: str) -> Subjects:
    listed, _, area = (part.strip(' ."') for part in answer.partition("|"))
    listed = _LOOSE_RELATION.sub(r" (\1)", listed)
    names: dict[str, str] = {}
    for proposal in (part.strip() for part in listed.split(";")):
        name = _located(without_relation(proposal), statement)
        # People type their projects' names in lower case. Filing sees whether this is one.
        if name and (is_proper(name) or listed.startswith(proposal)):
            # It is a relation to the user, and not to someone else or to a thing.
            relation = relation_in(proposal) if find_name("user", statement) else ""
            # The model may put a place or a surname there.
            is_told = (
                relation and not relation.istitle() and find_name(relation.split()[-1], statement)
            )
            names.setdefault(fold(name), f"{name} ({relation})" if is_told else name)
    is_plain = area.replace(" ", "").isalpha() and len(area.split()) <= _AREA_WORDS
    area = area.capitalize() if is_plain and fold(area) not in _NO_NAMES else PERSONAL_LIFE
    return Subjects(list(names.values())[:_MOST_NAMES], area)


def choose_home(model: Model, statement: str, choices: Sequence[str]) -> int:
    """The place of the chosen name. The last choice is the area, which takes what is unclear."""
    if len(choices) == 1:
        return 0
    names = [without_relation(choice) for choice in choices]
    answer = model.write("file", text=statement, choices="; ".join(names)).strip(' ."')
    keys = [fold(name) for name in names]
    return keys.index(fold(answer)) if fold(answer) in keys else len(choices) - 1


def introduction(name: str, statement: str) -> str | None:
    """Who a person is, as a statement of its own, which outlives the news that came with it."""
    relation = relation_in(name)
    if not (relation and find_name(relation, statement) and find_name("user's", statement)):
        return None
    said = f"{without_relation(name)} is the user's {relation}."
    return said if len(words(statement)) > len(words(said)) + 1 else None


def without_relation(name: str) -> str:
    return found[1] if (found := _RELATION.fullmatch(name)) else name


def relation_in(name: str) -> str:
    return found[2] if (found := _RELATION.fullmatch(name)) else ""


def _located(name: str, text: str) -> str | None:
    is_wordy = 1 < len(name) <= _LONGEST_NAME and any(map(str.isalpha, name))
    found = find_name(name, text) if is_wordy else None
    if not found or fold(name) in _NO_NAMES:
        return None
    letter = _MODEL_LETTER.match(text, found.end())
    return found[0] + (letter[0] if letter else "")
