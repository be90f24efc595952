"""For each prompt: what its stage keeps of an answer, and how answers are scored."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from statistics import fmean
from typing import TypeAlias

from wikiwright.errors import BadAnswerError
from wikiwright.inference.prompts import YES_NO, load_prompt
from wikiwright.names import fold
from wikiwright.stages.claim import restate, verbatim
from wikiwright.stages.extract import extract_names, find_domain
from wikiwright.stages.grounding import keeps_to
from wikiwright.stages.model import Model
from wikiwright.stages.sections import propose_heading
from wikiwright.stages.segment import as_label
from wikiwright.stages.words import find_name, stems

_NONE = "none"

Fields: TypeAlias = Mapping[str, str]
# What the stage kept of an answer, and the reference. None is an answer that it refused.
Pair: TypeAlias = tuple[str | None, str | None]


@dataclass(frozen=True)
class Metric:
    name: str
    # None where the pairs can't tell a good model from a bad one.
    score: Callable[[Sequence[Pair]], float | None]
    needs_reference: bool = True


def is_yes_no(prompt: str) -> bool:
    return {example["answer"] for example in load_prompt(prompt).examples} == set(YES_NO)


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
        if is_yes_no(prompt):
            return "Yes" if model.lean(prompt, **fields) > 0 else "No"
        return kept(prompt, fields, model.write(prompt, **fields))
    return None


def metric_of(prompt: str) -> Metric:
    return BALANCED_ACCURACY if is_yes_no(prompt) else _METRICS.get(prompt, _WORD_F1)


@dataclass(frozen=True)
class _Replay:
    """Hands a stage an answer that was given earlier."""

    answer: str

    def write(self, prompt: str, /, *, draft: str = "", **fields: str) -> str:
        return self.answer

    def lean(self, prompt: str, /, **fields: str) -> float:
        raise BadAnswerError("Only the written answer is known.")

    def weigh(self, prompt: str, options: Sequence[str], /, **fields: str) -> list[float]:
        raise BadAnswerError("Only the written answer is known.")


def _statements(fields: Fields, answer: str) -> str | None:
    source = fields["text"]
    statements = restate(_Replay(answer), source)
    holds = statements != [verbatim(source)] and all(keeps_to(s, source) for s in statements)
    return "\n".join(statements) if holds else None


def _names(fields: Fields, answer: str) -> str:
    names = extract_names(_Replay(answer), fields["text"], fields["text"])
    return "; ".join(name.surface for name in names) or _NONE


def _domain(fields: Fields, answer: str) -> str | None:
    name = find_domain(_Replay(answer), "", fields["text"])
    return name if name == _bare(answer) else _if_none(answer)


def _heading(fields: Fields, answer: str) -> str | None:
    return propose_heading(_Replay(answer), fields["text"]) or _if_none(answer)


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
    "label": lambda fields, answer: as_label(answer),
    "claim": _statements,
    "extract": _names,
    "domain": _domain,
    "heading": _heading,
    "refer": _copied,
    "field": _copied,
    "focus": _copied,
    "type": _offered_type,
    "relation": _offered_field,
}


def _balanced_accuracy(pairs: Sequence[Pair]) -> float | None:
    """Most questions have the same answer, so plain accuracy would reward always giving it."""
    sides = [[given == side for given, wanted in pairs if wanted == side] for side in ("Yes", "No")]
    return fmean(map(fmean, sides)) if all(sides) else None


def _mean_f1(items: Callable[[str], Iterable[str]]) -> Callable[[Sequence[Pair]], float]:
    def f1(given: str | None, wanted: str | None) -> float:
        if given is None or wanted is None:
            return 0
        one, other = Counter(items(given)), Counter(items(wanted))
        return 2 * (one & other).total() / (one + other).total() if one or other else 1

    return lambda pairs: fmean(f1(*pair) for pair in pairs)


BALANCED_ACCURACY = Metric("balanced accuracy", _balanced_accuracy)
_WORD_F1 = Metric("word F1", _mean_f1(stems))
_ACCURACY = Metric("accuracy", _mean_f1(lambda answer: [fold(answer)]))
_METRICS = {
    "extract": Metric("name F1", _mean_f1(lambda answer: map(fold, answer.split("; ")))),
    "claim": Metric(
        "grounding pass rate",
        lambda pairs: fmean(given is not None for given, _ in pairs),
        needs_reference=False,
    ),
    **dict.fromkeys(
        ("domain", "heading", "refer", "field", "type", "relation", "focus"), _ACCURACY
    ),
}
