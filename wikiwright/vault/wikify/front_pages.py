"""The ways in: a main page by kind and area, and a timeline. Neither grows with the vault."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import groupby

from wikiwright.domain.pages import PageKind
from wikiwright.vault.markdown.file_names import FRONT_PAGES, MAIN_PAGE, TIMELINE
from wikiwright.vault.markdown.markup import escape, escape_heading, plain, wikilink
from wikiwright.vault.record.index import Index
from wikiwright.vault.write.change import Change
from wikiwright.vault.write.journal import read_if_there
from wikiwright.vault.write.navigation import by_title
from wikiwright.vault.write.talk_pages import has_our_part, spliced

_MOST_PAGES = 30
_MOST_IN_AN_AREA = 8
_MOST_EVENTS = 150
_GROUPS: dict[PageKind, str] = {
    "project": "Projects",
    "person": "People and pets",
    "topic": "Topics",
}
_LABELS = {"decision": "Decided", "outcome": "Outcome", "change": "No longer true"}


def start(change: Change) -> None:
    """Makes them, once the vault has pages that were filed by kind. A note of that name stays."""
    index = change.index
    if not change.store.decisions.has_front_pages and any(
        index.summaries[e].area for e in index.cards
    ):
        change.decide(has_front_pages=True)
        change.extra |= {name: b"" for name in FRONT_PAGES if not (change.root / name).exists()}


def refresh(change: Change) -> None:
    """One that the owner deleted stays so, until they make an empty note of its name."""
    for name, write in ((MAIN_PAGE, _main_page), (TIMELINE, _timeline)):
        path = change.root / name
        old = change.extra.get(name, read_if_there(path) if path.is_file() else None)
        if old is not None and (has_our_part(old) or not old.strip()):
            change.extra[name] = spliced(write(change.index), old)


def _main_page(index: Index) -> list[str]:
    counts = Counter(index.summaries[entity].kind for entity in index.cards)
    ways = [*(_link(index, me) for me in index.largest("about me", 1)), "[[Timeline]]"]
    blocks = ["# Main page", " · ".join(ways)]
    for kind, heading in _GROUPS.items():
        if shown := index.largest(kind, _MOST_PAGES):
            rest = counts[kind] - len(shown)
            more = f", and {rest:,} more under #{kind}" if rest else ""
            blocks += [f"## {heading}", _links(index, shown) + more]
    return blocks + _areas(index)


def _areas(index: Index) -> list[str]:
    things: dict[str, list[str]] = defaultdict(list)
    for entity in index.largest("thing", len(index.cards)):
        area = index.summaries[entity].area or "Other"
        things[card.names[0] if (card := index.named(area)) else area].append(entity)
    pages = {index.cards[e].names[0]: e for e in index.largest("area", len(index.cards))}

    def size(area: str) -> tuple[int, str]:
        own = index.summaries[pages[area]].sentences if area in pages else 0
        return -own - len(things.get(area, ())), area

    areas, lines = {*things, *pages}, []
    for area in sorted(heapq.nsmallest(_MOST_PAGES, areas, key=size)):
        line, own = _link(index, pages[area]) if area in pages else escape(area), things[area]
        line += f": {_links(index, own[:_MOST_IN_AN_AREA])}" if own else ""
        rest = len(own) - _MOST_IN_AN_AREA
        lines.append(f"- {line}" + (f", and {rest:,} more" if rest > 0 else ""))
    if len(areas) > len(lines):
        lines.append(f"- {len(areas) - len(lines):,} more under #area")
    return ["## Areas", "\n".join(lines)] if lines else []


def _timeline(index: Index) -> list[str]:
    events = [(event, entity) for entity in index.cards for event in index.summaries[entity].events]
    latest = heapq.nlargest(_MOST_EVENTS, events)
    blocks = ["# Timeline"]
    for month, group in groupby(latest, key=lambda found: found[0].day[:7]):
        lines = (
            f"- {event.day}, {_link(index, entity)}. {_LABELS[event.kind]}: "
            + escape(plain(event.markdown))
            for event, entity in group
        )
        blocks += [f"## {escape_heading(month)}", "\n".join(lines)]
    if len(events) > len(latest):
        blocks.append(f"{len(events) - len(latest):,} earlier ones are on their pages.")
    return blocks if events else [*blocks, "No decision or change has been recorded yet."]


def _link(index: Index, entity: str) -> str:
    return wikilink(index.cards[entity].stem, index.cards[entity].names[0])


def _links(index: Index, entities: Sequence[str]) -> str:
    ordered = sorted(entities, key=lambda entity: by_title(index.cards[entity]))
    return ", ".join(_link(index, entity) for entity in ordered)
