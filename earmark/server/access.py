"""Who may come in: the key, per-user tokens, and with no key, this machine's own pages only."""

import hmac
import ipaddress
import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from earmark.server.errors import error_response
from earmark.server.tokens import Grant, Tokens

_PUBLIC = re.compile(r"/|/healthz|/static/.*")
_USER_ROUTE = re.compile(r"/v1/users/([^/]+)(/.*)?", re.DOTALL)
# These serve the token's own user.
_CALLERS_ROUTE = re.compile(
    r"/v1/(realtime(/calls(/\w+/hangup)?)?|chat/completions|models|audio/\w+|mcp)"
)
# These name their user in the body, or not at all, and check the grant themselves.
_MEM0_ROUTE = re.compile(r"/v1/ping/|/v[13]/memories/.*|/v2/entities/user/.*", re.DOTALL)
_BROWSER_KEY = "openai-insecure-api-key."


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


@dataclass(frozen=True)
class Access:
    keys: tuple[str, ...]
    """Any one opens everything. With none, nobody needs one."""
    tokens: Tokens
    origins: tuple[str, ...] = ()


class AccessMiddleware:
    """Leaves a token's grant in `state.grant`."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app = app
        self._access = access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "lifespan" and (refusal := self._refusal(HTTPConnection(scope))):
            response = error_response(*refusal)
            if response.status_code == 401:
                response.headers["WWW-Authenticate"] = "Bearer"
            await response(scope, receive, send)
        else:
            await self._app(scope, receive, _uncached(scope, send))

    def _refusal(self, request: HTTPConnection) -> tuple[int, str] | None:
        credential, path = _credential(request), request.scope["path"]
        grant = request.state.grant = self._access.tokens.read(credential)
        if not self._access.keys:
            return self._foreign(request)
        if request.scope["type"] == "http" and _PUBLIC.fullmatch(path):
            return None
        if any(hmac.compare_digest(credential.encode(), key.encode()) for key in self._access.keys):
            return None
        if grant:
            return _beyond(grant, path)
        if credential:
            return 401, "The key is wrong, or the token has expired"
        return 401, "This server needs a key: send Authorization: Bearer <key>"

    def _foreign(self, request: HTTPConnection) -> tuple[int, str] | None:
        """Any web page can call a local address, directly or by rebinding its own name to it."""
        host, origin = request.headers.get("host", ""), request.headers.get("origin")
        if not is_loopback(_hostname(host)):
            return 403, "Without EARMARK_API_KEY, the Host must be localhost or a loopback address"
        if origin not in (None, f"http://{host}", f"https://{host}", *self._access.origins):
            return 403, "This Origin is not allowed: add it to EARMARK_ALLOWED_ORIGINS"
        # An image or a script has no Origin. The page cannot read the answer, but can time it.
        embedded = request.headers.get("sec-fetch-site") in ("cross-site", "same-site")
        if embedded and origin is None and request.headers.get("sec-fetch-dest") != "document":
            return 403, "Another site's page may not load this"
        return None


def _uncached(scope: Scope, send: Send) -> Send:
    """A browser's cache would keep memories beyond the reach of erasure."""

    async def marking(message: Message) -> None:
        if message["type"] == "http.response.start":
            headers = MutableHeaders(scope=message)
            headers.setdefault("Cache-Control", "no-store")
            headers.setdefault("X-Content-Type-Options", "nosniff")
        await send(message)

    return marking if scope["type"] == "http" and not _PUBLIC.fullmatch(scope["path"]) else send


def _hostname(host: str) -> str:
    try:
        return urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""


def _credential(request: HTTPConnection) -> str:
    scheme, _, value = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() in ("bearer", "token"):
        return value.strip()
    # A browser cannot set a socket's headers.
    offered: list[str] = request.scope.get("subprotocols", [])
    return next((p.removeprefix(_BROWSER_KEY) for p in offered if p.startswith(_BROWSER_KEY)), "")


def _beyond(grant: Grant, path: str) -> tuple[int, str] | None:
    # Anywhere in the path: the router also takes it with a slash or a line break after it.
    if "/realtime/client_secrets" in path:
        return 403, "A token cannot mint another: use the server's key"
    route = _USER_ROUTE.fullmatch(path)
    own = _CALLERS_ROUTE.fullmatch(path) or (route and route[1] == grant.user)
    if own or _MEM0_ROUTE.fullmatch(path):
        return None
    return 403, "This token opens only its own user's routes"
