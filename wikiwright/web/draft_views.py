"""Drafts beside their source text, to promote or reject."""

import re

from markupsafe import Markup
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from wikiwright.ledger.statements import Draft, list_drafts
from wikiwright.web.site import Paging, offset_of, render, site_of
from wikiwright.workers.review import promote, reject

_DRAFTS_PER_PAGE = 25
_MARGIN = 400  # characters of the message shown on each side of the quotes
# The page has no accounts, so a decision is recorded as the owner's.
_REVIEWER = "owner"


def drafts(request: Request) -> Response:
    with site_of(request).connection() as conn:
        waiting = list_drafts(conn)
    page = Paging(offset_of(request), _DRAFTS_PER_PAGE, len(waiting))
    shown = [(draft, _highlighted(draft)) for draft in waiting[page.offset :][: page.size]]
    return render(request, "drafts.html", drafts=shown, page=page)


def promote_draft(request: Request) -> Response:
    site = site_of(request)
    with site.connection() as conn:
        promote(site.vault, conn, [request.path_params["id"]], _REVIEWER)
    return RedirectResponse("/drafts", 303)


def reject_draft(request: Request) -> Response:
    site = site_of(request)
    with site.connection() as conn:
        reject(site.vault, conn, [request.path_params["id"]], _REVIEWER)
    return RedirectResponse("/drafts", 303)


def _highlighted(draft: Draft) -> Markup:
    """The part of the message around the quotes, with those marked."""
    text, quotes = draft.message, [quote for quote in draft.quotes if quote]
    spans = [(text.find(q), text.find(q) + len(q)) for q in quotes if q in text] or [(0, 0)]
    start, end = max(min(spans)[0] - _MARGIN, 0), max(end for _, end in spans) + _MARGIN
    shown = ("…" if start else "") + text[start:end] + ("…" if text[end:] else "")
    pieces = re.split(f"({'|'.join(map(re.escape, quotes))})", shown) if quotes else [shown]
    return Markup().join(
        Markup("<mark>{}</mark>").format(piece) if piece in quotes else piece for piece in pieces
    )


ROUTES = [
    Route("/drafts", drafts),
    Route("/drafts/{id}/promote", promote_draft, methods=["POST"]),
    Route("/drafts/{id}/reject", reject_draft, methods=["POST"]),
]
