"""Progress and failures."""

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from wikiwright.ledger.failures import list_failures, retry
from wikiwright.ledger.status import read_status
from wikiwright.web.site import Paging, offset_of, render, site_of

_FAILURES_PER_PAGE = 50


def progress(request: Request) -> Response:
    with site_of(request).connection() as conn:
        status = read_status(conn)
    return render(request, "progress.html", status=status)


def failed(request: Request) -> Response:
    with site_of(request).connection() as conn:
        failures = list_failures(conn)
    page = Paging(offset_of(request), _FAILURES_PER_PAGE, len(failures))
    return render(request, "failed.html", failures=failures[page.offset :][: page.size], page=page)


def retry_all(request: Request) -> Response:
    with site_of(request).connection() as conn:
        retry(conn)
    return RedirectResponse("/failed", 303)


def retry_one(request: Request) -> Response:
    with site_of(request).connection() as conn:
        # Matched as text, so that anything but a listed id retries nothing.
        retry(conn, [f.id for f in list_failures(conn) if str(f.id) == request.path_params["id"]])
    return RedirectResponse("/failed", 303)


ROUTES = [
    Route("/", progress),
    Route("/failed", failed),
    Route("/failed/retry", retry_all, methods=["POST"]),
    Route("/failed/{id}/retry", retry_one, methods=["POST"]),
]
