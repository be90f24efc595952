"""The page's routes, guard and error pages."""

import socket
from pathlib import Path

import psycopg
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

from wikiwright.errors import WikiwrightError
from wikiwright.ledger.database import Pool
from wikiwright.reading.wiki import NoArticleError
from wikiwright.settings import Settings
from wikiwright.web import draft_views, wiki_views, work_views
from wikiwright.web.guard import Guard, is_loopback
from wikiwright.web.site import Site, render


def create_app(settings: Settings, vault: Path, pool: Pool) -> Starlette:
    static = Mount("/static", StaticFiles(packages=[("wikiwright.web", "static")]))
    app = Starlette(
        routes=[*work_views.ROUTES, *draft_views.ROUTES, *wiki_views.ROUTES, static],
        middleware=[Middleware(Guard, _own_names(settings), settings.web_password)],
        exception_handlers={
            404: _not_found,
            NoArticleError: _not_found,
            WikiwrightError: _refused,
            psycopg.OperationalError: _ledger_down,
        },
    )
    app.state.site = Site(settings, vault, pool)
    return app


def _own_names(settings: Settings) -> list[str]:
    if is_loopback(settings.web_host) and not settings.web_password:
        return []
    machine = socket.gethostname()
    names = [settings.web_host, settings.host_name, machine, f"{machine.partition('.')[0]}.local"]
    return [name for name in names if name]


def _not_found(request: Request, error: Exception) -> Response:
    near = error.near if isinstance(error, NoArticleError) else []
    return _problem(
        request, 404, "No such page", "Did you mean:" if near else "Try a search.", near
    )


def _refused(request: Request, error: Exception) -> Response:
    return _problem(request, 409, "That didn't work", str(error), [])


def _ledger_down(request: Request, _: Exception) -> Response:
    advice = "Postgres isn't answering. Articles can still be read; `wikiwright doctor` says more."
    return _problem(request, 503, "The ledger is out of reach", advice, [])


def _problem(request: Request, code: int, heading: str, message: str, near: list[str]) -> Response:
    return render(request, "problem.html", code, heading=heading, message=message, near=near)
