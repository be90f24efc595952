"""What front pages and healing need of an article, small enough to keep for every one."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal, NamedTuple

from wikiwright.domain.pages import PageKind
from wikiwright.vault.markdown.page import HISTORY
from wikiwright.vault.record.stored import Record


class Event(NamedTuple):
    day: str
    kind: Literal["decision", "outcome", "change"]
    markdown: str


@dataclass(frozen=True)
class Summary:
    kind: PageKind
    area: str
    sentences: int
    events: tuple[Event, ...]
    # The entities whose claims it shows a copy of.
    copies_from: tuple[str, ...]


def main_area(record: Record) -> str:
    areas = Counter(entry.claim.area for entry in record.claims.values() if entry.claim.area)
    return min(areas, key=lambda area: (-areas[area], area), default="")


def summary_of(record: Record) -> Summary:
    events = []
    for id, written in record.view.sentences.items():
        claim = record.claims[id].claim if id in record.claims else None
        if claim is None or claim.is_copy:
            continue
        if written.heading == HISTORY:
            ends = [end.date().isoformat() for end in record.superseded.get(id, {}).values() if end]
            events += [Event(min(ends), "change", written.markdown)] if ends else []
        elif claim.date and (claim.kind == "decision" or claim.kind == "outcome"):
            events.append(Event(claim.date.date().isoformat(), claim.kind, written.markdown))
    origins = tuple(e.came_from for e in record.claims.values() if e.claim.is_copy and e.came_from)
    size = len(record.view.sentences)
    return Summary(record.page_kind, main_area(record), size, tuple(events), origins)
