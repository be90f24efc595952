"""Triage, state and frame: what a passage says that will last, and whether it is real."""

import re
from dataclasses import dataclass
from typing import cast, get_args

from wikiwright.domain.claims import ClaimKind, EnteredKind, Statement
from wikiwright.errors import BadAnswerError
from wikiwright.stages.grounding import Reason
from wikiwright.stages.model import Model
from wikiwright.stages.spelling import find_name, normalize
from wikiwright.transcripts.secrets import MASK

NOTHING = "nothing"

_KINDS = set(get_args(EnteredKind))
_LINE = re.compile(r"(?m)^[-* ]*(\w[\w ]{0,40})\**:\** *(\S.*?)\s*$")
_SAID = "The user said: “"
_MOST_STATEMENTS = 6
_SHORTEST_SECRET = 4
# After a made-up kind, less than this is a label's value and no sentence.
_FEWEST_WORDS = 3
# In log-odds. Most of what a chat calls a plan is over when the chat is, and a rule can sound like
# a chore.
_WORTH_MARGINS = {"plan": 1.5, "rule": -1.5}
_DESCRIBES, _WORTH_QUOTING = 1.5, 1.0
# Past the first a passage is likely to tell a fact, and past the second it surely does.
LIKELY, _SURE = 3.5, 5.3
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
        # A model may make up a kind. The statement is checked like any other.
        # A page would show the backticks.
        _closed(text.replace("`", "")): cast(ClaimKind, kind if kind in _KINDS else "fact")
        for kind, text in lines
        if kind != "secret"
        and not _is_nothing(text)
        and not text.endswith("?")
        and (kind in _KINDS or len(text.split()) >= _FEWEST_WORDS)
    }
    told = [found for kind, text in lines if kind == "secret" for found in _secrets(text, message)]
    return Stated([(kind, text) for text, kind in statements.items()][:_MOST_STATEMENTS], told)


def _secrets(line: str, message: str) -> list[str]:
    """The line, or if it is a sentence about the secret, its odd words or else its last."""
    if MASK in line:
        return []
    parts = [word.strip("\"'`.,") for word in line.split()]
    odd = [word for word in parts if not word.replace("'", "").isalpha()]
    for guesses in ([line.strip("\"'`")], odd, parts[-1:]):
        places = (find_name(guess, message) for guess in guesses if len(guess) >= _SHORTEST_SECRET)
        if found := [place[0] for place in places if place]:
            return found
    return []


def kept_as(model: Model, statement: str, kind: ClaimKind, project: str = "") -> ClaimKind | None:
    """None for what was only wanted of one chat, which is left to that chat's note.

    What `project` is comes worded as a plan to build it, but stays true once it is built.
    """
    worth = model.lean("worth", text=statement)
    if project and kind in ("plan", "decision") and worth > min(_WORTH_MARGINS.values()):
        name = find_name(project, statement)
        if name and model.lean("lead", text=statement, name=name[0]) > _DESCRIBES:
            return "fact"
    return kind if worth > _WORTH_MARGINS.get(kind, 0) else None


def in_own_words(quote: str) -> str:
    return f"{_SAID}{normalize(quote.replace('**', ''))}”"


def is_quoted(statement: Statement) -> bool:
    return statement.text == in_own_words(statement.quotes[0])


def as_said(text: str) -> str:
    """Undoes `in_own_words`."""
    return text.removeprefix(_SAID).removesuffix("”") if text.startswith(_SAID) else text


def tells(model: Model, message: str, margin: float) -> bool:
    return model.lean("triage", message=normalize(message)) > margin


def is_quotable(model: Model, sentence: str, is_likely: bool) -> bool:
    """`is_likely` if the check bore its statement out, though too weakly for that wording."""
    is_fact = tells(model, sentence, LIKELY if is_likely else _SURE)
    return is_fact and model.lean("worth", text=normalize(sentence)) > _WORTH_QUOTING


def unreality(model: Model, text: str) -> Reason | None:
    """Why these words of the user's are no evidence about the user, if they aren't."""
    return _UNREAL.get(model.choose("frame", text=text))


def _is_nothing(answer: str) -> bool:
    return answer.partition("\n")[0].strip(' ."').casefold() == NOTHING


def _closed(text: str) -> str:
    return text if text.rstrip('"”')[-1:] in ".!?。" else f"{text}."
