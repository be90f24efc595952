"""Articles and search."""

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from wikiwright.reading import lookup
from wikiwright.reading.evidence import evidence
from wikiwright.reading.ledger_search import search_ledger
from wikiwright.reading.wiki import open_wiki
from wikiwright.vault.history import revisions
from wikiwright.vault.page import unmask
from wikiwright.web.citations import Citations
from wikiwright.web.markdown import ArticleMarkdown, article_url
from wikiwright.web.site import Paging, offset_of, render, site_of

_ARTICLES_PER_PAGE, _LATEST, _RESULTS, _REVISIONS = 300, 8, 20, 50


def articles(request: Request) -> Response:
    offset = offset_of(request)
    with open_wiki(site_of(request).vault) as wiki:
        matches = lookup.query(wiki, [], _ARTICLES_PER_PAGE, offset)
        changes = [] if offset else lookup.recent(wiki, _LATEST)
    page = Paging(offset, _ARTICLES_PER_PAGE, matches.total)
    return render(request, "articles.html", rows=matches.articles, changes=changes, page=page)


def article(request: Request) -> Response:
    name = request.path_params["name"]
    with open_wiki(site_of(request).vault) as wiki:
        shown = wiki.article(name)
        if shown.stem != name:
            return RedirectResponse(article_url(shown.stem))
        citations = Citations(shown, evidence(wiki, name))
        markdown = ArticleMarkdown(wiki.find, citations.marker)
        return render(
            request,
            "article.html",
            article=shown,
            infobox={field: list(map(markdown.value, vs)) for field, vs in shown.infobox.items()},
            sections=[(part.heading, markdown.block(unmask(part.body))) for part in shown.sections],
            references=citations.references(),
            notes={label: markdown.block(note) for label, note in shown.notes.items()},
            backlinks=lookup.links(wiki, name).backlinks,
        )


def history(request: Request) -> Response:
    with open_wiki(site_of(request).vault) as wiki:
        shown = wiki.article(request.path_params["name"])
    place = wiki.places.get(shown.stem, shown.stem)
    past = revisions(wiki.vault, place, _REVISIONS) if (wiki.vault / ".git").exists() else []
    changes = [(revision, _changed_lines(revision.patch)) for revision in past]
    return render(request, "history.html", article=shown, changes=changes)


def search(request: Request) -> Response:
    site, words = site_of(request), request.query_params.get("q", "").strip()
    with open_wiki(site.vault) as wiki:
        hits, notice = lookup.search(wiki, words, _RESULTS)
        with site.connection() as conn:
            ledger = search_ledger(conn, wiki, words, _RESULTS)
    return render(request, "search.html", words=words, hits=hits, ledger=ledger, notice=notice)


def _changed_lines(patch: str) -> list[str]:
    hunks = patch.partition("\n@@")[2].split("\n")
    return [line for line in hunks if line.startswith(("+", "-")) and line[1:].strip()]


ROUTES = [
    Route("/wiki", articles),
    Route("/wiki/{name}", article),
    Route("/wiki/{name}/history", history),
    Route("/search", search),
]
