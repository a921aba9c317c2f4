"""How much one request may send, and how much one caller may ask. Listed in docs/access.md."""

import asyncio
import math
import re
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

import numpy as np
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from earmark.errors import InvalidInput
from earmark.server.errors import TooLarge, error_response, explained
from earmark.settings import Settings

MAX_JSON_MB = 32
MAX_CLIPS_MB = 256
MAX_FRAME_MB = 16
MAX_NESTING = 64
# Parsed, a value takes some thirty times the bytes that "[]," does.
MAX_VALUES = 200_000
MAX_INSTRUCTIONS = 200_000
SOCKETS_FOR_A_TOKEN = 20

_FILE_ROUTE = re.compile(
    r"/v1(?:/users/[^/]+)?/(audio|transcripts|import|speakers|sounds)(?:/transcriptions)?"
)
_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)
_QUICK_BYTES = 1 << 16


class RateLimit:
    """Counts each caller's requests, and forgets them all when the minute is over."""

    def __init__(self, per_minute: int, clock: Callable[[], float] = time.monotonic) -> None:
        self.per_minute = per_minute
        self._clock = clock
        self._ends = clock() + 60
        self._counts: Counter[str] = Counter()

    def wait_s(self, caller: str) -> int:
        """Zero if this request may go ahead."""
        now = self._clock()
        if now >= self._ends:
            self._ends, self._counts = now + 60, Counter()
        self._counts[caller] += 1
        return math.ceil(self._ends - now) if self._counts[caller] > self.per_minute else 0


class Sockets:
    """Counts those that are open. A WebRTC call is one."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._callers: list[str] = []

    @contextmanager
    def seat(self, scope: Scope) -> Iterator[None]:
        caller = _caller(scope)
        if len(self._callers) >= self._most:
            raise HTTPException(429, f"{self._most} sockets are open already (EARMARK_MAX_SOCKETS)")
        if scope["state"].get("grant") and self._callers.count(caller) >= SOCKETS_FOR_A_TOKEN:
            raise HTTPException(429, f"This user has {SOCKETS_FOR_A_TOKEN} sockets open already")
        self._callers.append(caller)
        try:
            yield
        finally:
            self._callers.remove(caller)


def _caller(scope: Scope) -> str:
    grant = scope["state"].get("grant")
    return f"user {grant.user}" if grant else f"host {(scope.get('client') or [''])[0]}"


class LimitsMiddleware:
    """Sits inside the access check, so that strangers cannot use up a caller's share."""

    def __init__(self, app: ASGIApp, settings: Settings, sockets: Sockets) -> None:
        self._app = app
        self._settings = settings
        self._rate = RateLimit(settings.requests_per_minute)
        self._sockets = sockets

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or scope["path"] == "/healthz":
            return await self._app(scope, receive, send)
        with ExitStack() as seat:
            try:
                self._admit(scope)
                if scope["type"] == "http":
                    receive = await self._bounded(scope, receive)
                else:
                    seat.enter_context(self._sockets.seat(scope))
            except HTTPException as refusal:
                response = error_response(refusal.status_code, refusal.detail)
                response.headers.update(refusal.headers or {})
                return await response(scope, receive, send)
            except InvalidInput as error:
                return await explained(error)(scope, receive, send)
            return await self._app(scope, receive, send)

    def _admit(self, scope: Scope) -> None:
        if wait_s := self._rate.wait_s(_caller(scope)):
            raise HTTPException(
                429,
                f"More than {self._rate.per_minute} requests in a minute "
                f"(EARMARK_REQUESTS_PER_MINUTE). Try again in {wait_s} s.",
                {"Retry-After": str(wait_s)},
            )

    async def _bounded(self, scope: Scope, receive: Receive) -> Receive:
        file = _FILE_ROUTE.fullmatch(scope["path"])
        megabytes, advice = {
            "audio": (self._settings.max_upload_mb, "see EARMARK_MAX_UPLOAD_MB"),
            "transcripts": (self._settings.max_upload_mb, "see EARMARK_MAX_UPLOAD_MB"),
            "import": (self._settings.max_import_mb, "see EARMARK_MAX_IMPORT_MB"),
            "": (MAX_JSON_MB, "send it in parts"),
        }.get(file[1] if file else "", (MAX_CLIPS_MB, "send shorter clips"))
        too_large = HTTPException(413, f"The body is larger than {megabytes} MB: {advice}")
        if int(Headers(scope=scope).get("content-length") or 0) > megabytes << 20:
            raise too_large
        size = 0

        async def counting() -> Message:
            nonlocal size
            message = await receive()
            size += len(message.get("body", b""))
            if size > megabytes << 20:
                raise too_large
            return message

        return counting if file else await _checked(counting)


async def _checked(receive: Receive) -> Receive:
    """Reads a JSON body, and gives it again once it is known to be safe to parse."""
    messages = [await receive()]
    while messages[-1].get("more_body"):
        messages.append(await receive())
    body = b"".join(message.get("body", b"") for message in messages)
    await check_json(body)
    unread = [{**messages[-1], "body": body}]

    async def again() -> Message:
        return unread.pop() if unread else await receive()

    return again


async def check_json(body: bytes) -> None:
    """Refuses JSON that would take too much memory or stack to parse."""
    if len(body) > _QUICK_BYTES:
        await asyncio.to_thread(_check_shape, body)
    elif body.count(b"[") + body.count(b"{") > MAX_NESTING:
        _check_shape(body)


def _check_shape(body: bytes) -> None:
    bare, strings = _STRING.subn(b"", body, count=MAX_VALUES)
    if max(strings, sum(map(bare.count, (b",", b"[", b"{")))) >= MAX_VALUES:
        raise TooLarge(f"The JSON holds more than {MAX_VALUES} values: send it in parts")
    codes = np.frombuffer(bare, np.uint8)
    opens, closes = (np.flatnonzero((codes == a) | (codes == b)) for a, b in (b"[{", b"]}"))
    depths = np.arange(1, len(opens) + 1) - np.searchsorted(closes, opens)
    if depths.max(initial=0) > MAX_NESTING:
        raise InvalidInput(f"The JSON is nested more than {MAX_NESTING} levels deep")
