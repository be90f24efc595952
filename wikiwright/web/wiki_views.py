"""An article, its history and its pictures."""

import json
from pathlib import Path
from urllib.parse import urlencode

from markupsafe import Markup
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, RedirectResponse, Response
from starlette.routing import Route

from wikiwright.domain.pages import GATHERING
from wikiwright.names import natural_key
from wikiwright.reading import lookup
from wikiwright.reading.evidence import evidence
from wikiwright.reading.index.indexing import is_tags_field
from wikiwright.reading.wiki import NoArticleError, Wiki
from wikiwright.vault.git.history import revisions
from wikiwright.vault.record.paths import sheet_files
from wikiwright.vault.record.stored import Sheet, read_stored
from wikiwright.web.citations import Citations
from wikiwright.web.markdown import ArticleMarkdown
from wikiwright.web.paging import Paging, number_in
from wikiwright.web.pictures import picture_file
from wikiwright.web.site import render, site_of, text_in
from wikiwright.web.urls import FRONT_PAGES, article_url, list_url

_REVISIONS = 50


def article(request: Request) -> Response:
    name, did = request.path_params["name"], text_in(request, "did")
    receipt = f"?did={did}" if did.replace("-", "").isalnum() else ""
    with site_of(request).wiki() as wiki:
        if receipt and not wiki.find(name):
            # What was done has taken the page away.
            return RedirectResponse(f"/wiki{receipt}")
        if address := _new_address(wiki, name):
            return RedirectResponse(address)
        try:
            shown = wiki.article(name)
        except NoArticleError as error:
            return _missing(request, wiki, error)
        if shown.stem != name:
            return RedirectResponse(article_url(shown.stem) + receipt)
        citations = Citations(shown, evidence(wiki, name))
        markdown = ArticleMarkdown(wiki, shown.stem, citations)
        body = markdown.sections(shown.sections)
        return render(
            request,
            "article.html",
            article=shown,
            infobox={
                field: (
                    [_value(markdown, field, v) for v in values],
                    citations.field_markers(field),
                )
                for field, values in shown.infobox.items()
            },
            body=body,
            former=text_in(request, "was"),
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
    most = number_in(request, "from") + _REVISIONS + 1
    past = revisions(wiki.vault, place, most) if (wiki.vault / ".git").exists() else []
    page = Paging(request, _REVISIONS, len(past), is_counted=len(past) < most)
    changes = [(r, _changed_lines(r.patch)) for r in past[page.offset : page.end]]
    return render(request, "history.html", article=shown, changes=changes, page=page)


def picture(request: Request) -> Response:
    if not (file := picture_file(site_of(request).vault, text_in(request, "path"))):
        raise HTTPException(404)
    return FileResponse(file)


def _new_address(wiki: Wiki, name: str) -> str | None:
    """For a name that is no article's."""
    if wiki.find(name):
        return None
    stem = name.strip().replace(" ", "_")
    if (heir := _heir(wiki.vault, stem)) and wiki.find(heir):
        return f"{article_url(heir)}?{urlencode({'was': stem.replace('_', ' ')})}"
    return FRONT_PAGES.get(stem)


def _heir(vault: Path, stem: str) -> str | None:
    """The page that this one was folded, merged or renamed into."""
    written = json.dumps(stem, ensure_ascii=False).encode()
    naming = (path for path in sheet_files(vault) if written in path.read_bytes())
    records = (read_stored(Sheet, path) for path in naming)
    return next((r.stem for r in records if r and r.has_page and stem in r.former_stems), None)


def _value(markdown: ArticleMarkdown, field: str, value: str) -> Markup:
    """A tag or a type leads to the other pages that have it."""
    is_type = field == "type" and value not in ("thing", *GATHERING) and "[[" not in value
    if is_type or is_tags_field(field):
        url = list_url(value, "type" if is_type else "tag")
        return Markup('<a href="{}">{}</a>').format(url, value)
    return markdown.value(value)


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
