"""Who may use the page: Host, Origin and password checks, and headers that keep content inert."""

import base64
import hmac
import ipaddress
from collections.abc import Collection
from urllib.parse import urlsplit

from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import MovingWindowRateLimiter
from starlette.middleware.base import BaseHTTPMiddleware, RequestResponseEndpoint
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp

from wikiwright.web.address import is_loopback

_GUESSES = RateLimitItemPerMinute(10, 5)
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; "
        "script-src 'self'; connect-src 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    # With no-referrer, browsers would send our own forms with `Origin: null`.
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Guard(BaseHTTPMiddleware):
    def __init__(self, app: ASGIApp, names: Collection[str], password: str | None) -> None:
        super().__init__(app)
        self._names = {"localhost", *(name.lower() for name in names)}
        self._password = password
        self._guesses = MovingWindowRateLimiter(MemoryStorage())

    async def dispatch(self, request: Request, call_next: RequestResponseEndpoint) -> Response:
        response = self._refusal(request) or await call_next(request)
        response.headers.update(_HEADERS)
        return response

    def _refusal(self, request: Request) -> Response | None:
        host = request.headers.get("host", "")
        if not self._is_ours(host):
            return PlainTextResponse(
                "This page isn't served under that name. Use the hub's address, "
                "or set WIKIWRIGHT_HOST_NAME.",
                400,
            )
        if self._password and (refusal := self._password_refusal(request, self._password)):
            return refusal
        own_origins = (f"http://{host}", f"https://{host}")
        if (
            request.method not in ("GET", "HEAD")
            and request.headers.get("origin") not in own_origins
        ):
            return PlainTextResponse("That form didn't come from this page.", 403)
        return None

    def _password_refusal(self, request: Request, password: str) -> Response | None:
        """Past the limit the right one is refused too, or guessing could go on."""
        client = request.client.host if request.client else ""
        if not self._guesses.test(_GUESSES, client):
            wait = {"Retry-After": str(_GUESSES.get_expiry())}
            return PlainTextResponse("Too many wrong passwords. Wait five minutes.", 429, wait)
        if hmac.compare_digest(_offered_password(request), password.encode()):
            return None
        if "authorization" in request.headers:
            self._guesses.hit(_GUESSES, client)
        challenge = {"WWW-Authenticate": 'Basic realm="wikiwright", charset="UTF-8"'}
        return PlainTextResponse("Give the page's password, with any name.", 401, challenge)

    def _is_ours(self, host: str) -> bool:
        """Another site can point its own name at this machine, but can't pose as an address."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            if name not in self._names:
                ipaddress.ip_address(name)
        except ValueError:
            return False
        return name in self._names or is_loopback(name) or self._password is not None


def _offered_password(request: Request) -> bytes:
    scheme, _, credentials = request.headers.get("authorization", "").partition(" ")
    try:
        return base64.b64decode(credentials).partition(b":")[2] if scheme == "Basic" else b""
    except ValueError:
        return b""
