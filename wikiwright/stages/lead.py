"""The lead: it opens with what the thing is, tells how matters stand now, and stays short."""

from collections.abc import Sequence

from wikiwright.domain.dates import undated
from wikiwright.domain.pages import AREA, GATHERING, ME
from wikiwright.stages.infobox import OWNED
from wikiwright.stages.model import Model
from wikiwright.stages.spelling import find_name
from wikiwright.vault.record.edits import LEAD
from wikiwright.vault.record.sentences import Sentence, fields_of
from wikiwright.vault.wikify.outline import Outline

_MOST_OPENERS = 12
_WHO_THEY_ARE = (LEAD, "Background", "Work", "Education")


def latest_news(outline: Outline) -> Sentence | None:
    """The last sentence that corrected another, or that settles whether the user has the thing."""
    record, current = outline.record, outline.current()
    if record.page_kind in (*GATHERING, "project"):
        return None
    news = {id for later in record.superseded.values() for id in later}
    if owned := fields_of(record, current).get(OWNED):
        news.add(owned.claims[0].id)
    telling = [s for s in _movable(outline) if any(claim.id in news for claim in s.claims)]
    return telling[-1] if telling else None


def openers(outline: Outline) -> list[Sentence]:
    """The user's first facts that name the thing, or on About me may say who they are."""
    record = outline.record

    def is_about_it(sentence: Sentence) -> bool:
        if record.page_kind == ME:
            return record.sections[sentence.section] in _WHO_THEY_ARE
        return record.page_kind != AREA and bool(name_in(sentence.claims[0].text, record.names))

    return [
        sentence
        for sentence in _movable(outline)
        if (claim := record.claims[sentence.id].claim).role == "user"
        and not claim.is_copy
        and claim.kind in ("fact", "preference")
        and is_about_it(sentence)
    ][:_MOST_OPENERS]


def choose_opener(model: Model, name: str, candidates: Sequence[Sentence]) -> Sentence:
    """The one that best says what the thing is to the user; of equals, the earliest."""

    def fitness(sentence: Sentence) -> float:
        return round(
            model.weigh("lead", ("Yes", "No"), text=undated(sentence.text), name=name)[0], 1
        )

    return max(candidates, key=fitness) if len(candidates) > 1 else candidates[0]


def overflow(outline: Outline, most: int) -> list[Sentence]:
    """The lead's claims past the limit. Those that belong there are counted first."""
    record, news = outline.record, latest_news(outline)
    belonging = {record.opening, *(claim.id for claim in (news.claims if news else ()))}
    lead = [s for s in outline.plain() if record.sections[s.section] == LEAD]
    lead.sort(key=lambda sentence: belonging.isdisjoint(claim.id for claim in sentence.claims))
    movable = _movable(outline)
    return [sentence for sentence in lead[most:] if sentence in movable]


def name_in(text: str, names: Sequence[str]) -> str:
    """The longest of the names that the text has, as the text spells it."""
    found = (find_name(name, text) for name in sorted(names, key=len, reverse=True))
    return next((match[0] for match in found if match), "")


def _movable(outline: Outline) -> list[Sentence]:
    moved = outline.record.owner.moved
    return [s for s in outline.plain() if not any(claim.id in moved for claim in s.claims)]
