"""An article, its history and its pictures."""

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, RedirectResponse, Response
from starlette.routing import Route

from wikiwright.names import natural_key
from wikiwright.reading import lookup
from wikiwright.reading.evidence import evidence
from wikiwright.reading.wiki import NoArticleError, Wiki
from wikiwright.vault.git.history import revisions
from wikiwright.web.citations import Citations
from wikiwright.web.markdown import ArticleMarkdown
from wikiwright.web.pictures import picture_file
from wikiwright.web.site import render, site_of, text_in
from wikiwright.web.urls import article_url

_REVISIONS = 50


def article(request: Request) -> Response:
    name, did = request.path_params["name"], text_in(request, "did")
    receipt = f"?did={did}" if did.replace("-", "").isalnum() else ""
    with site_of(request).wiki() as wiki:
        if receipt and not wiki.find(name):
            # What was done has taken the page away.
            return RedirectResponse(f"/wiki{receipt}")
        try:
            shown = wiki.article(name)
        except NoArticleError as error:
            return _missing(request, wiki, error)
        if shown.stem != name:
            return RedirectResponse(article_url(shown.stem) + receipt)
        citations = Citations(shown, evidence(wiki, name))
        markdown = ArticleMarkdown(wiki, shown.stem, citations.marker)
        body = markdown.sections(shown.sections)
        return render(
            request,
            "article.html",
            article=shown,
            infobox={
                field: (list(map(markdown.value, values)), citations.field_markers(field))
                for field, values in shown.infobox.items()
            },
            body=body,
            contents=list(markdown.headings),
            references=citations.references(),
            notes={label: markdown.block(note) for label, note in shown.notes.items()}
            | markdown.inline_notes,
            backlinks=sorted(
                lookup.links(wiki, name).backlinks, key=lambda n: natural_key(n.title)
            ),
        )


def history(request: Request) -> Response:
    with site_of(request).wiki() as wiki:
        try:
            shown = wiki.article(request.path_params["name"])
        except NoArticleError as error:
            return _missing(request, wiki, error)
    place = wiki.places.get(shown.stem, shown.stem)
    past = revisions(wiki.vault, place, _REVISIONS) if (wiki.vault / ".git").exists() else []
    changes = [(revision, _changed_lines(revision.patch)) for revision in past]
    return render(request, "history.html", article=shown, changes=changes)


def picture(request: Request) -> Response:
    if not (file := picture_file(site_of(request).vault, text_in(request, "path"))):
        raise HTTPException(404)
    return FileResponse(file)


def _missing(request: Request, wiki: Wiki, error: NoArticleError) -> Response:
    near = {title: wiki.find(title) or title for title in error.near}
    message = "Did you mean:" if near else "Try a search."
    return render(request, "problem.html", 404, heading="No such page", message=message, near=near)


def _changed_lines(patch: str) -> list[str]:
    hunks = patch.partition("\n@@")[2].split("\n")
    return [line for line in hunks if line.startswith(("+", "-")) and line[1:].strip()]


ROUTES = [
    Route("/wiki/{name}", article),
    Route("/wiki/{name}/history", history),
    # A title may hold a slash, though a file's name can't.
    Route("/wiki/{name:path}", article),
    Route("/pictures/{path:path}", picture),
]
