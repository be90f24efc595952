"""What every view needs: the vault, the ledger and the templates."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import jinja2
from starlette.requests import Request
from starlette.responses import HTMLResponse

from wikiwright.ledger.database import Connection, Pool
from wikiwright.settings import Settings
from wikiwright.web.markdown import anchor, article_url


@dataclass(frozen=True)
class Site:
    settings: Settings
    vault: Path
    pool: Pool

    def connection(self) -> AbstractContextManager[Connection]:
        # The pool's own timeout would leave a page hanging for half a minute.
        return self.pool.connection(timeout=5)


@dataclass(frozen=True)
class Paging:
    offset: int
    size: int
    total: int

    @property
    def previous(self) -> str | None:
        return f"?from={max(self.offset - self.size, 0)}" if self.offset else None

    @property
    def next(self) -> str | None:
        following = self.offset + self.size
        return f"?from={following}" if following < self.total else None


def site_of(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


def offset_of(request: Request) -> int:
    asked = request.query_params.get("from", "")
    return int(asked) if asked.isdecimal() and len(asked) < 10 else 0


def render(request: Request, template: str, code: int = 200, **values: object) -> HTMLResponse:
    page = _TEMPLATES.get_template(template)
    html = page.render(request=request, flower_url=_flower_url(request), **values)
    return HTMLResponse(html, code)


def _flower_url(request: Request) -> str:
    settings = site_of(request).settings
    host = settings.flower_address
    if host in ("0.0.0.0", "::"):
        host = request.url.hostname or "localhost"
    return f"http://{f'[{host}]' if ':' in host else host}:{settings.flower_port}/"


def _moment(when: datetime | str) -> str:
    moment = datetime.fromisoformat(when) if isinstance(when, str) else when
    return f"{moment.astimezone():%Y-%m-%d %H:%M}"


def _rough_duration(seconds: float) -> str:
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours} h {minutes} min" if hours else f"{minutes} min" if minutes else "Under 1 min"


_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("wikiwright.web"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters.update(
    anchor=anchor,
    article_url=article_url,
    duration=_rough_duration,
    moment=_moment,
    number="{:,}".format,
)
