"""Search results from the ledger: what was said, or held back, and is in no article."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path

from wikiwright.errors import WikiwrightError
from wikiwright.ledger.database import Connection
from wikiwright.ledger.reports import chats, search
from wikiwright.ledger.reports.search import HeldTopic, Passage
from wikiwright.names import fold
from wikiwright.reading.index.database import rebuilding_if_unusable
from wikiwright.reading.index.transcript_index import TranscriptIndex, open_transcript_index
from wikiwright.reading.ledger_link import LedgerLink
from wikiwright.reading.lookup import Hit
from wikiwright.reading.matching import around, holds, matches, respelling
from wikiwright.reading.replies import hits_text, one_line
from wikiwright.reading.screening import Screen
from wikiwright.reading.search_terms import Query, query_of, searchable
from wikiwright.reading.wiki import Wiki

_PASSAGE_CHARACTERS = 230
# Some of the best may be withheld.
_SPARE_HITS = 5
_MOST_NAMINGS = 8


@dataclass(frozen=True)
class LedgerHits:
    held: list[HeldTopic] = field(default_factory=list)
    transcripts: list[Passage] = field(default_factory=list)
    # Why the ledger could not be searched, if so.
    problem: str | None = None
    # What the transcripts were searched for, if not what was typed.
    respelling: str = ""


@dataclass(frozen=True)
class Namings:
    """What `read` gives of a held topic: where each chat first names it."""

    name: str
    transcripts: list[Passage]


def search_ledger(conn: Connection, wiki: Wiki, text: str, limit: int) -> LedgerHits:
    blinds = wiki.blinds
    among = None
    if blinds.only_pages is not None:
        projects = search.conversation_projects(conn)
        among = [id for id, project in projects.items() if blinds.shows_transcript(id, project)]
    update_transcript_index(conn, wiki.vault)
    with open_transcript_index(wiki.vault) as index:
        asked = query_of(index, text)
        ids = index.search(asked.phrases, limit * _SPARE_HITS, among)
    screen_of = cache(partial(Screen, conn, wiki))
    shown: list[Passage] = []
    for passage in search.read_passages(conn, ids):
        if len(shown) < limit and (screen := screen_of(passage.conversation)).shows(passage):
            screened = screen.apply(passage)
            # A hit on the masked words would confirm a guess at them.
            if screened.text == passage.text or holds(screened.text, asked.phrases):
                shown.append(screened)
    # A held topic has no page to say where it came from.
    held = [] if blinds else search_held(conn, text, limit)
    notice = respelling(asked, (passage.text for passage in shown))
    return LedgerHits(held, _shortened(shown, asked), respelling=notice)


def search_held(conn: Connection, text: str, limit: int) -> list[HeldTopic]:
    asked = query_of(None, text).phrases
    found = [name for name in search.held_names(conn) if holds(name, asked)]
    found.sort(key=lambda name: (-len(list(matches(name, asked))), len(name), name))
    return search.read_held(conn, found, limit)


def read_held(link: LedgerLink | None, wiki: Wiki, name: str) -> Namings | None:
    """None unless a search could list that topic."""
    if link is None or wiki.blinds:
        return None
    with suppress(WikiwrightError), link.connection() as conn:
        return _namings(conn, wiki, name) if conn else None
    return None


def page_of_passages(
    conn: Connection, vault: Path, text: str, size: int, offset: int
) -> tuple[list[Passage], int, Query]:
    """For the owner, from whom nothing is hidden: one page of all matches, and their number."""
    update_transcript_index(conn, vault)
    with open_transcript_index(vault) as index:
        asked = query_of(index, text)
        ids, total = index.search(asked.phrases, size), index.count(asked.phrases)
        if offset := min(offset // size, max(total - 1, 0) // size) * size:
            ids = index.others(asked.phrases, ids, size, offset - size)
    return _shortened(search.read_passages(conn, ids), asked), total, asked


def _namings(conn: Connection, wiki: Wiki, name: str) -> Namings | None:
    alike = [other for other in search.held_names(conn) if fold(other) == fold(name)]
    if not (held := search.read_held(conn, alike, 1)):
        return None
    name, shown = held[0].name, []
    for naming in chats.namings(conn, [name])[name][:_MOST_NAMINGS]:
        screen = Screen(conn, wiki, naming.conversation)
        said = search.read_passages(conn, [naming.message])
        shown += [screen.apply(passage) for passage in said if screen.shows(passage)]
    return Namings(name, _shortened(shown, query_of(None, name)))


def _shortened(passages: Sequence[Passage], asked: Query) -> list[Passage]:
    return [replace(p, text=around(p.text, asked.phrases, _PASSAGE_CHARACTERS)) for p in passages]


def update_transcript_index(conn: Connection, vault: Path) -> None:
    def update() -> None:
        with open_transcript_index(vault) as index:
            _update(conn, index)

    rebuilding_if_unusable(vault, update)


def _update(conn: Connection, index: TranscriptIndex) -> None:
    """It only appends. Whatever removes or moves a message drops the index."""
    if index.digest() == (digest := search.transcripts_digest(conn)):
        return
    with index.updating(digest) as indexed:
        digests = search.conversation_digests(conn)
        known = {id: indexed.get(id, ("", 0)) for id in digests}
        ends = {id: end for id, (was, end) in known.items() if was != digests[id]}
        for id, conversation, position, role, text in search.messages_from(conn, dict(ends)):
            index.add(id, conversation, role, searchable(text))
            ends[conversation] = max(ends[conversation], position + 1)
        index.note_ends((id, digests[id], end) for id, end in ends.items())


def search_text(articles: list[Hit], hits: LedgerHits, notice: str = "") -> str:
    lines = [hits_text(articles), *([f"({notice})"] if notice else [])]
    if hits.problem:
        lines.append(f"(The transcripts were not searched. {hits.problem})")
    if hits.held:
        lines += ["Held, with no article yet:", *(f"- {one_line(t.name)}" for t in hits.held)]
    if hits.transcripts:
        lines += ["In the transcripts:", *_passage_lines(hits.transcripts)]
    if hits.respelling and hits.respelling not in notice:
        lines.append(f"({hits.respelling})")
    return "\n".join(lines)


def namings_text(held: Namings) -> str:
    opening = f"{one_line(held.name)} has no article yet."
    lines = _passage_lines(held.transcripts)
    return "\n".join([f"{opening} These chats name it:", *lines]) if lines else opening


def _passage_lines(passages: Sequence[Passage]) -> list[str]:
    lines = []
    for passage in passages:
        place = " ".join(filter(None, (passage.date, reference(passage))))
        lines.append(f"- {place} {one_line(passage.title)}")
        lines.append(f"  {passage.role}: {one_line(passage.text)}")
    return lines


def reference(passage: Passage) -> str:
    return f"conv:{passage.conversation}#{passage.message}"


def search_if_available(link: LedgerLink, wiki: Wiki, text: str, limit: int) -> LedgerHits:
    try:
        with link.connection() as conn:
            return search_ledger(conn, wiki, text, limit) if conn else LedgerHits()
    except WikiwrightError as error:
        return LedgerHits(problem=one_line(str(error)))


def unverified_lines(link: LedgerLink, wiki: Wiki, question: str) -> list[str]:
    """For a context pack that the articles leave thin."""
    hits = search_if_available(link, wiki, question, limit=8)
    if hits.problem:
        return [f"(The transcripts were not searched. {hits.problem})"]
    return [
        f"- {' '.join(filter(None, (p.date, reference(p), p.role)))}: {one_line(p.text)}"
        for p in hits.transcripts
    ]
