"""The lead: it opens with what the thing is, tells how matters stand now, and stays short."""

import re
from collections.abc import Sequence

from wikiwright.domain.dates import undated
from wikiwright.stages.infobox import OWNED
from wikiwright.stages.model import Model
from wikiwright.stages.words import find_name
from wikiwright.vault.edits import LEAD
from wikiwright.vault.outline import Outline
from wikiwright.vault.sentences import Sentence, fields_of

_MOST_OPENERS = 4
_DEFINES = re.compile(r" (?:is|was) (?:an?|the user's|their) ")


def latest_news(outline: Outline) -> Sentence | None:
    """The last sentence that corrected another, or that settles whether the user has the thing."""
    record, current = outline.record, outline.current()
    news = {id for later in record.superseded.values() for id in later}
    if owned := fields_of(record, current).get(OWNED):
        news.add(owned.claims[0].id)
    telling = [s for s in _movable(outline) if any(claim.id in news for claim in s.claims)]
    return telling[-1] if telling else None


def openers(outline: Outline) -> list[Sentence]:
    """The user's first words that name the thing, then whatever says what it is."""
    naming = [
        (sentence, found)
        for sentence in _movable(outline)
        if (found := _name_in(sentence, outline.record.names))
    ]
    first = [sentence for sentence, _ in naming if sentence.claims[0].role == "user"][:1]
    defining = [
        sentence
        for sentence, found in naming
        if sentence not in first
        and sentence.claims[0].role == "user"
        and found.start() <= len("The ")
        and _DEFINES.match(sentence.text, found.end())
    ]
    return [*first, *defining][:_MOST_OPENERS]


def choose_opener(model: Model, name: str, candidates: Sequence[Sentence]) -> Sentence:
    def fitness(sentence: Sentence) -> float:
        return model.weigh("lead", ("Yes", "No"), text=undated(sentence.text), name=name)[0]

    return max(candidates, key=fitness) if len(candidates) > 1 else candidates[0]


def overflow(outline: Outline, most: int) -> list[Sentence]:
    """The lead's sentences past the limit. Those that belong there are counted first."""
    belonging = [*openers(outline), latest_news(outline)]
    lead = sorted(outline.under(LEAD), key=lambda sentence: sentence not in belonging)
    movable = _movable(outline)
    return [s for s in lead[most:] if s in movable and s not in belonging]


def _movable(outline: Outline) -> list[Sentence]:
    owner = outline.record.owner
    return [
        sentence
        for sentence in outline.current()
        if sentence.wording is None and not any(c.id in owner.moved for c in sentence.claims)
    ]


def _name_in(sentence: Sentence, names: Sequence[str]) -> re.Match[str] | None:
    longest_first = sorted(names, key=len, reverse=True)
    return next(filter(None, (find_name(name, sentence.text) for name in longest_first)), None)
