"""Triage, state and frame: what a passage says that will last, and whether it is real."""

import re
from dataclasses import dataclass
from typing import cast, get_args

from wikiwright.domain.evidence import ClaimKind
from wikiwright.errors import BadAnswerError
from wikiwright.stages.grounding import Reason
from wikiwright.stages.model import Model
from wikiwright.stages.words import find_name, stems

NOTHING = "nothing"

_KINDS = "|".join(kind for kind in get_args(ClaimKind) if kind != "learned")
_LINE = re.compile(rf"(?mi)^[-* ]*({_KINDS}|secret): *(\S.*?)\s*$")
_MOST_STATEMENTS = 6
_SHORTEST_SECRET = 4
_UNREAL = {"fiction": Reason.FICTION, "quoted": Reason.QUOTED}


@dataclass(frozen=True)
class Stated:
    statements: list[tuple[ClaimKind, str]]
    secrets: list[str]


def triage(model: Model, message: str) -> str:
    """One of fact, reply, question and nothing."""
    return model.choose("triage", message=message)


def state(model: Model, context: str, message: str) -> Stated:
    return read_stated(model.write("state", context=context, message=message), message)


def read_stated(answer: str, message: str) -> Stated:
    lines = [(kind.lower(), text) for kind, text in _LINE.findall(answer)]
    if not lines and not _is_nothing(answer):
        raise BadAnswerError("The model refused, or gave neither a statement nor `nothing`.")
    statements = {
        _closed(text): cast(ClaimKind, kind)
        for kind, text in lines
        if kind != "secret" and not _is_nothing(text)
    }
    told = (find_name(text.strip("\"'`"), message) for kind, text in lines if kind == "secret")
    return Stated(
        [(kind, text) for text, kind in statements.items()][:_MOST_STATEMENTS],
        [found[0] for found in told if found and len(found[0]) >= _SHORTEST_SECRET],
    )


def learn(model: Model, context: str, message: str, name: str) -> str | None:
    """What the assistant explained about a thing."""
    answer = model.write("learn", context=context, message=message, name=name)
    # The assistant's words are no evidence about the user.
    if _is_nothing(answer) or find_name("the user", answer):
        return None
    return _closed(answer) if stems(answer) - stems(name) else None


def unreality(model: Model, text: str) -> Reason | None:
    """Why these words of the user's are no evidence about the user, if they aren't."""
    return _UNREAL.get(model.choose("frame", text=text))


def _is_nothing(answer: str) -> bool:
    return answer.partition("\n")[0].strip(' ."').casefold() == NOTHING


def _closed(text: str) -> str:
    return text if text.rstrip('"”')[-1:] in ".!?。" else f"{text}."
