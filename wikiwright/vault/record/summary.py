"""What front pages and healing need of an article, small enough to keep for every one."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from wikiwright.domain.claims import Claim
from wikiwright.domain.pages import PageKind
from wikiwright.vault.markdown.page import HISTORY
from wikiwright.vault.record.records import Record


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


def main_area(claims: Iterable[Claim]) -> str:
    areas = Counter(claim.area for claim in claims if claim.area)
    return min(areas, key=lambda area: (-areas[area], area), default="")


def area_of(record: Record) -> str:
    return main_area(entry.claim for entry in record.claims.values())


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
    return Summary(record.page_kind, area_of(record), len(record.view.sentences), tuple(events))
