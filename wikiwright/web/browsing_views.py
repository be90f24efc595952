"""Finding a page: the front page, the list and search."""

from contextlib import suppress

import psycopg
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from wikiwright.domain.pages import PageKind
from wikiwright.ledger.queue import receipts
from wikiwright.ledger.reports import chats
from wikiwright.ledger.reports.search import search_held
from wikiwright.names import fold
from wikiwright.reading import lookup
from wikiwright.reading.index.page_index import Shelved
from wikiwright.reading.ledger_search import page_of_passages
from wikiwright.reading.search_terms import keywords
from wikiwright.reading.wiki import Wiki
from wikiwright.web.paging import Paging, number_in
from wikiwright.web.site import render, site_of, text_in

_ARTICLES_PER_PAGE, _RESULTS, _ON_FRONT_PAGE, _LATEST, _SUGGESTED = 300, 20, 24, 8, 12
_KINDS: dict[PageKind, str] = {
    "about me": "About me",
    "project": "Projects",
    "person": "People and pets",
    "area": "Areas",
    "thing": "Things",
    "topic": "Topics",
}


def home(request: Request) -> Response:
    site = site_of(request)
    with site.wiki() as wiki:
        counts = wiki.index.count_by_kind()
        shelves = {k: wiki.index.shelf(k, _ON_FRONT_PAGE) for k in _KINDS if k in counts}
        me = next(iter(shelves.pop("about me", [])), None)
        about = [f for f in wiki.index.facts_of([me.stem] if me else []) if f.kind == "current"]
        changes = lookup.recent(wiki, _LATEST)
    done = []
    # Articles can be read while Postgres is down.
    with suppress(psycopg.OperationalError), site.connection(timeout=0.5) as conn:
        done = receipts.latest_receipts(conn, _LATEST)
    shown = {"me": me, "about": about[:_LATEST], "changes": changes, "done": done}
    return render(request, "home.html", 200, kinds=_KINDS, shelves=shelves, counts=counts, **shown)


def articles(request: Request) -> Response:
    words, kind = text_in(request, "filter"), text_in(request, "kind")
    with site_of(request).wiki() as wiki:
        found = wiki.index.count_by_kind(fold(words))
        counts = {k: found[k] for k in _KINDS if k in found and kind in ("", k)}
        page = Paging(request, _ARTICLES_PER_PAGE, sum(counts.values()))
        shelves = _shelves(wiki, counts, fold(words), page.size, page.offset)
    shown = {"shelves": shelves, "counts": found, "filter": words, "kind": kind}
    return render(request, "articles.html", 200, kinds=_KINDS, page=page, **shown)


def suggest(request: Request) -> Response:
    key = fold(text_in(request, "q"))
    with site_of(request).wiki() as wiki:
        shelves = _shelves(wiki, wiki.index.count_by_kind(key), key, _SUGGESTED, 0)
    return JSONResponse([page.title for shelf in shelves.values() for page in shelf])


def search(request: Request) -> Response:
    site, words = site_of(request), text_in(request, "q")
    with site.wiki() as wiki:
        best, others, notice = lookup.search_all(wiki, words, _RESULTS)
        page = Paging(request, _RESULTS, len(best) + len(others))
        rest = list(others.values())[max(page.offset - len(best), 0) : page.end - len(best)]
        hits = best[page.offset :] + lookup.hits_of(wiki, rest)
    with site.connection() as conn:
        offset = number_in(request, "said")
        passages, total = page_of_passages(conn, site.vault, words, _RESULTS, offset)
        held = chats.namings(conn, [t.name for t in search_held(conn, keywords(words), _RESULTS)])
        titled = chats.list_chats(conn, words, _LATEST) if words else []
    found = {"hits": hits, "passages": passages, "held": held, "chats": titled}
    said = Paging(request, _RESULTS, total, "said")
    return render(
        request, "search.html", 200, words=words, notice=notice, page=page, said=said, **found
    )


def _shelves(
    wiki: Wiki, counts: dict[PageKind, int], key: str, limit: int, offset: int
) -> dict[PageKind, list[Shelved]]:
    """A stretch of the list that runs through the kinds in turn."""
    shelves = {}
    for kind, count in counts.items():
        if offset < count and limit:
            shelves[kind] = wiki.index.shelf(kind, limit, offset, key)
            limit -= len(shelves[kind])
        offset = max(offset - count, 0)
    return shelves


ROUTES = [
    Route("/home", home),
    Route("/wiki", articles),
    Route("/suggest", suggest),
    Route("/search", search),
]
