"""Verify: a statement enters an article only on the evidence of its source."""

import re
from collections.abc import Sequence
from enum import StrEnum

from rapidfuzz import fuzz
from rapidfuzz.utils import default_process

from wikiwright.domain.dates import without_markers
from wikiwright.stages.model import Model
from wikiwright.stages.spelling import (
    find_name,
    literals,
    names_and_numbers,
    normalize,
    words,
)
from wikiwright.vault.policy.meta_pages import Grounding

_NEAR_SPELLING = 75
# In log-odds, for a statement that code has found false to its source.
_NO_SUPPORT = -100.0
# Fitted on statements from real chats. The most is what a translation must reach.
_FREE_LETTERS, _SUPPORT_PER_LETTER, _MOST_SUPPORT = 4, 0.35, 5.5
# Two words this near are one word in two languages, or a number and its name.
_TRANSLATION = 0.8
_DIGIT_GROUPS = re.compile(r"(?<=\d)[.,' ](?=\d{3}\b)")


class Reason(StrEnum):
    ABSENT = "evidence_absent"
    TOO_SHORT = "evidence_too_short"
    NOT_IN_SOURCE = "evidence_not_in_source"
    TOO_PLENTIFUL = "evidence_too_plentiful"
    UNSUPPORTED = "evidence_not_supporting"
    FICTION = "fiction"
    QUOTED = "someone_elses_text"
    SECRET = "holds_a_secret"


def check_quotes(quotes: Sequence[str], sources: Sequence[str], limits: Grounding) -> Reason | None:
    texts = [normalize(source) for source in sources]
    given = [normalize(quoted) for quoted in quotes if quoted.strip()]
    if not given:
        return Reason.ABSENT
    if len(given) > limits.most_quotes:
        return Reason.TOO_PLENTIFUL
    if not all(any(quoted in text for text in texts) for quoted in given):
        return Reason.NOT_IN_SOURCE
    if not any(len(quoted) >= limits.shortest_quote or quoted in texts for quoted in given):
        return Reason.TOO_SHORT
    return None


def support_for(model: Model, statement: str, context: str, message: str) -> float:
    """In log-odds. It is supported above zero."""
    if strangers(model, names_and_numbers(without_markers(statement)), context + message):
        return _NO_SUPPORT
    if not all(find_name(literal, normalize(context + message)) for literal in literals(statement)):
        return _NO_SUPPORT
    return model.lean("verify", context=context, message=message, claim=statement)


def least_support(statement: str, sources: Sequence[str], project: str = "") -> float:
    """In log-odds. The further a statement strays from the user's words, the likelier it is false.

    `sources` are its passage and the user's earlier messages, which a correction follows closely.
    """
    told = without_markers(statement)
    for name in ("the user's", "the user", project):
        while found := find_name(name, told):
            told = told[: found.start()] + told[found.end() :]
    changed = min(_letters_changed(told, source) for source in sources)
    return min(max(changed - _FREE_LETTERS, 0) * _SUPPORT_PER_LETTER, _MOST_SUPPORT)


def _letters_changed(text: str, source: str) -> float:
    """From the stretch of the source that is most like it."""
    text, source = (normalize(default_process(one)) for one in (text, source))
    likeness = fuzz.partial_ratio if len(text) <= len(source) else fuzz.ratio
    return len(text) * (1 - likeness(text, source) / 100)


def needs_checking(model: Model, statement: str, limits: Grounding) -> bool:
    if limits.ingest == limits.corrections:
        return limits.ingest
    return limits.corrections if model.lean("change", text=statement) > 0 else limits.ingest


def strangers(model: Model, particulars: Sequence[str], source: str) -> list[str]:
    """The names and numbers that the source lacks, allowing for typos and translation."""
    text = normalize(source).casefold()
    numbers = {*_numbers(text), *re.findall(r"\d+", text)}
    spelled = sorted({word for word in words(source) if not word[0].isdigit()})

    def is_known(word: str) -> bool:
        if word[0].isdigit():
            is_there = numbers.issuperset(_numbers(word))
        else:
            is_there = word.casefold() in text or any(
                fuzz.ratio(word.casefold(), other.casefold()) >= _NEAR_SPELLING for other in spelled
            )
        return is_there or max(model.nearness(word, spelled), default=0) >= _TRANSLATION

    return [word for word in particulars if not is_known(word)]


def _numbers(text: str) -> list[str]:
    """Without their thousands marks, and with one decimal mark."""
    return re.findall(r"\d+(?:\.\d+)*", _DIGIT_GROUPS.sub("", text).replace(",", "."))
