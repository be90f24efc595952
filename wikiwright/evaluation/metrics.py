"""For each prompt: what its stage keeps of an answer, and how answers are scored."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from statistics import fmean
from typing import TypeAlias

from wikiwright.errors import BadAnswerError
from wikiwright.inference.prompting.prompts import load_prompt, prompt_names
from wikiwright.names import fold
from wikiwright.stages.exchanges import read_about
from wikiwright.stages.model import Model
from wikiwright.stages.spelling import find_name, words
from wikiwright.stages.state import NOTHING, read_stated
from wikiwright.stages.subjects import read_subjects, without_relation

_NONE = "none"

Fields: TypeAlias = Mapping[str, str]
# What the stage kept of an answer, and the reference. None is an answer that it refused.
Pair: TypeAlias = tuple[str | None, str | None]


@dataclass(frozen=True)
class Metric:
    name: str
    # None where the pairs can't tell a good model from a bad one.
    score: Callable[[Sequence[Pair]], float | None]


def is_choice(prompt: str) -> bool:
    return prompt in prompt_names() and load_prompt(prompt).is_choice


def is_checked_here(prompt: str) -> bool:
    """False where the stage's checks need the article, which a stored answer doesn't hold."""
    return prompt in _KEEPERS


def kept(prompt: str, fields: Fields, answer: str) -> str | None:
    """A written answer after its stage's own checks, in the form that the prompt asks for."""
    with suppress(BadAnswerError):
        return (_KEEPERS[prompt](fields, answer) if prompt in _KEEPERS else answer) or None
    return None


def ask(model: Model, prompt: str, fields: Fields) -> str | None:
    with suppress(BadAnswerError):
        if is_choice(prompt):
            return model.choose(prompt, **fields)
        return kept(prompt, fields, model.write(prompt, **fields))
    return None


def metric_of(prompt: str) -> Metric:
    if is_choice(prompt):
        return Metric(
            "balanced accuracy", partial(_balanced_accuracy, load_prompt(prompt).positive)
        )
    return _METRICS.get(prompt, _WORD_F1)


def _statements(fields: Fields, answer: str) -> str:
    stated = read_stated(answer, fields["message"])
    lines = [*stated.statements, *(("secret", secret) for secret in stated.secrets)]
    return "\n".join(f"{kind}: {text}" for kind, text in lines) or NOTHING


def _subjects(fields: Fields, answer: str) -> str:
    found = read_subjects(answer, fields["text"])
    return f"{'; '.join(found.names) or _NONE} | {found.area}"


def _about(fields: Fields, answer: str) -> str:
    read_about(answer)
    return answer


def _offered_page(fields: Fields, answer: str) -> str | None:
    return next((c for c in fields["choices"].split("; ") if fold(c) == fold(_bare(answer))), None)


def _copied(fields: Fields, answer: str) -> str | None:
    found = find_name(_bare(answer), fields["text"])
    return _if_none(answer) or (found[0] if found else None)


def _offered_type(fields: Fields, answer: str) -> str | None:
    said = f" {_bare(answer).lower()}"
    named = [offered for offered in fields["types"].split(", ") if said.endswith(f" {offered}")]
    return max(named, key=len, default=None)


def _offered_field(fields: Fields, answer: str) -> str | None:
    said = _bare(answer).lower()
    return said if said in fields["fields"].split(", ") else _if_none(answer)


def _bare(answer: str) -> str:
    return answer.strip(' ".')


def _if_none(answer: str) -> str | None:
    return _NONE if _bare(answer).lower() == _NONE else None


_KEEPERS: dict[str, Callable[[Fields, str], str | None]] = {
    "state": _statements,
    "subjects": _subjects,
    "about": _about,
    "file": _offered_page,
    "shelve": _offered_page,
    "field": _copied,
    "focus": _copied,
    "type": _offered_type,
    "relation": _offered_field,
    "fields": _offered_field,
}


def _balanced_accuracy(positive: Sequence[str], pairs: Sequence[Pair]) -> float | None:
    """Most questions have the same answer, so plain accuracy would reward always giving it."""
    sides = [
        [
            given is not None and (given in positive) == side
            for given, wanted in pairs
            if (wanted in positive) == side
        ]
        for side in (True, False)
    ]
    return fmean(map(fmean, sides)) if all(sides) else None


def _mean_f1(items: Callable[[str], Iterable[str]]) -> Callable[[Sequence[Pair]], float]:
    def f1(given: str | None, wanted: str | None) -> float:
        if given is None or wanted is None:
            return 0
        one, other = Counter(items(given)), Counter(items(wanted))
        return 2 * (one & other).total() / (one + other).total() if one or other else 1

    return lambda pairs: fmean(f1(*pair) for pair in pairs)


def _names(answer: str) -> list[str]:
    return [fold(without_relation(name)) for name in answer.partition(" |")[0].split("; ")]


_WORD_F1 = Metric("word F1", _mean_f1(lambda answer: words(answer.casefold())))
_ACCURACY = Metric("accuracy", _mean_f1(lambda answer: [fold(answer)]))
_METRICS = {
    "subjects": Metric("name F1", _mean_f1(_names)),
    **dict.fromkeys(("file", "shelve", "fields", "field", "type", "relation", "focus"), _ACCURACY),
}
