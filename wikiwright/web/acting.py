"""Takes a form to the committer. It is accepted at once, and has one effect however often sent."""

import threading
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4

import psycopg
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import URL, ImmutableMultiDict
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from wikiwright.errors import WikiwrightError
from wikiwright.ledger.database import Connection
from wikiwright.ledger.queue import receipts
from wikiwright.names import stable_id
from wikiwright.web.site import Site, site_of, text_in
from wikiwright.workers.committer import curation
from wikiwright.workers.committer.asking import stand_in
from wikiwright.workers.committer.deciding import NOT_UNDOABLE

Form = ImmutableMultiDict[str, str]

# Most requests are done by then, and the next page shows their result.
_PATIENCE_SECONDS = 1.5


@dataclass(frozen=True)
class Action:
    request: curation.Request
    # Where its receipt is shown.
    at: str
    # By address: the label of a link to the result.
    links: dict[str, str] = field(default_factory=dict)
    # What follows it here. The result is added to its outcome.
    then: Callable[[Connection], dict[str, Any]] | None = None
    # The committer puts all but `forget` in words.
    said: str = "Done."

    @property
    def note(self) -> dict[str, Any]:
        shown = {"said": self.said, "at": self.at, "links": self.links}
        return shown | {"has_sequel": self.then is not None}


Planner = Callable[[Request, Form], Action]
# Shows a form again as it was filled in, with what was wrong.
Reshower = Callable[[Request, Form, str], Response]


def action_route(path: str, plan: Planner, reshow: Reshower | None = None) -> Route:
    return Route(path, _endpoint(plan, _form_key, reshow), methods=["POST"])


def _form_key(request: Request, form: Form) -> str:
    token = form.get("token") or uuid4()
    return stable_id(token, request.url.path, request.url.query, form.multi_items())


def _endpoint(
    plan: Planner, key_of: Callable[[Request, Form], str], reshow: Reshower | None = None
) -> Callable[[Request], Awaitable[Response]]:
    async def endpoint(request: Request) -> Response:
        async with request.form(max_files=0, max_fields=20_000) as sent:
            form = Form([(name, str(v).replace("\0", "")) for name, v in sent.multi_items()])
        try:
            return await run_in_threadpool(_act, request, form, plan, key_of(request, form))
        except WikiwrightError as error:
            if reshow is None:
                raise
            return await run_in_threadpool(reshow, request, form, str(error))

    return endpoint


def _act(request: Request, form: Form, plan: Planner, key: str) -> Response:
    site = site_of(request)

    def made_before() -> receipts.Receipt | None:
        with site.connection() as conn:
            receipt = receipts.read_receipt(conn, key)
        return receipt if receipt and receipt.state != "refused" else None

    try:
        action = plan(request, form)
    except WikiwrightError:
        # The first click may have removed what the second one names.
        if not (earlier := made_before()):
            raise
        return _to_result(earlier.note.get("at", "/home"), key)
    with site.connection() as conn:
        is_new = receipts.add_once(conn, key, action.request.model_dump(mode="json"), action.note)
    then = action.then if is_new else None
    attendant = threading.Thread(target=_see_through, args=(site, key, then), daemon=True)
    attendant.start()
    attendant.join(_PATIENCE_SECONDS)
    return _to_result(action.at, key)


def _to_result(address: str, key: str) -> Response:
    return RedirectResponse(URL(address).include_query_params(did=key), 303)


def _see_through(site: Site, key: str, then: Callable[[Connection], dict[str, Any]] | None) -> None:
    pause = 0.02
    while not site.pool.closed:
        # Whatever holds it up is on the Progress page, and the request stays in the ledger.
        with suppress(WikiwrightError, OSError, psycopg.Error), site.connection() as conn:
            receipt = receipts.read_receipt(conn, key)
            if receipt and receipt.state == "pending":
                stand_in(site.vault, conn)
            else:
                if then and receipt and receipt.state == "done":
                    receipts.add_to_outcome(conn, key, then(conn) | {"is_through": True})
                return
        time.sleep(pause := min(pause * 1.3, 5))


def _undoing(request: Request, _: Form) -> Action:
    with site_of(request).connection() as conn:
        receipt = receipts.read_receipt(conn, text_in(request, "key"))
    if not (receipt and receipt.inverse):
        raise WikiwrightError(NOT_UNDOABLE)
    at, links = receipt.note.get("at", "/home"), receipt.note.get("links", {})
    return Action(curation.TakeBack(receipt=receipt.key), at, links)


ROUTES = [
    Route(
        "/undo/{key}",
        _endpoint(_undoing, lambda request, _: receipts.undoing_key(text_in(request, "key"))),
        methods=["POST"],
    )
]
