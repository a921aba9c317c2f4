"""Posts the change feed to the operator's address, signed as Standard Webhooks prescribes.

An entry stays marked as unsent in the record until the receiver has taken it. Its words are read at
each attempt, so a retry never carries what has been erased since.
"""

import asyncio
import base64
import hmac
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import datetime, timedelta

import httpx

from earmark import runtime
from earmark.clock import Clock
from earmark.errors import InvalidInput
from earmark.memory.background.upkeep import every
from earmark.memory.store import feed
from earmark.memory.store.database import Database
from earmark.results import Change
from earmark.settings import Settings, revealed

log = logging.getLogger(__name__)

_EVERY_S, _UNUSED_EVERY_S, _TIMEOUT_S = 0.5, 60, 10
_FIRST_WAIT, _LONGEST_WAIT = timedelta(seconds=2), timedelta(minutes=5)


class Event(Change):
    user: str


class Webhook:
    def __init__(
        self, db: Database, clock: Clock, http: httpx.AsyncClient, url: str, secret: str
    ) -> None:
        self._db = db
        self._clock = clock
        self._http = http
        self._url = url
        self._key = _key(secret)
        self._waits: dict[tuple[str, str], tuple[timedelta, datetime]] = {}
        """For each user's entry that has failed: how long it waits, and until when."""

    async def deliver(self) -> None:
        """In turns, so that one user's import does not hold up another's alert."""
        while await self._round():
            pass

    async def _round(self) -> bool:
        sent, now = False, self._clock()
        events = await asyncio.to_thread(self._next)
        self._waits = {(e.user, e.cursor): w for e in events if (w := self._wait_of(e))}
        for event in events:
            wait, until = self._wait_of(event) or (_FIRST_WAIT / 2, now)
            if until > now:
                continue
            if failure := await self._post(event):
                wait = min(2 * wait, _LONGEST_WAIT)
                self._waits[event.user, event.cursor] = wait, self._clock() + wait
                log.warning("The webhook %s, and is tried again in %s", failure, wait)
            else:
                await runtime.WRITES.run(event.user, _mark, self._db, event.user, int(event.cursor))
                sent = True
        return sent

    def _wait_of(self, event: Event) -> tuple[timedelta, datetime] | None:
        return self._waits.get((event.user, event.cursor))

    def _next(self) -> list[Event]:
        with self._db.read() as conn:
            found = [(user, feed.next_unsent(conn, user)) for user in feed.with_unsent(conn)]
        events = [Event(user=user, **dict(change)) for user, change in found if change]
        return sorted(events, key=lambda event: event.type != "alert")

    async def _post(self, event: Event) -> str | None:
        """Gives what went wrong."""
        body, id, now = event.model_dump_json(), event.cursor, int(self._clock().timestamp())
        signature = hmac.digest(self._key, f"msg_{id}.{now}.{body}".encode(), "sha256")
        headers = {
            "Content-Type": "application/json",
            "webhook-id": f"msg_{id}",
            "webhook-timestamp": str(now),
            "webhook-signature": f"v1,{base64.b64encode(signature).decode()}",
        }
        try:
            async with self._http.stream("POST", self._url, content=body, headers=headers) as reply:
                return None if reply.is_success else f"answered {reply.status_code}"
        except httpx.HTTPError as error:
            return f"could not be reached ({type(error).__name__})"


@asynccontextmanager
async def sending(settings: Settings, db: Database, clock: Clock) -> AsyncIterator[None]:
    """With no address, entries are marked as sent, so that a later receiver gets no old alerts."""

    async def pass_over() -> None:
        def waiting() -> list[str]:
            with db.read() as conn:
                return feed.with_unsent(conn)

        for user in await asyncio.to_thread(waiting):
            await runtime.WRITES.run(user, _mark, db, user, None)

    if settings.webhook_url is None:
        async with every(_UNUSED_EVERY_S, pass_over):
            yield
        return
    async with httpx.AsyncClient(timeout=_TIMEOUT_S) as http:
        secret = revealed(settings.webhook_secret) or ""
        async with every(
            _EVERY_S, Webhook(db, clock, http, str(settings.webhook_url), secret).deliver
        ):
            yield


def _mark(db: Database, user: str, key: int | None) -> None:
    with db.write(user) as tx:
        feed.mark_sent(tx, user, key)


def _key(secret: str) -> bytes:
    if not secret.startswith("whsec_"):
        return secret.encode()
    try:
        return base64.b64decode(secret.removeprefix("whsec_"), validate=True)
    except ValueError as error:
        raise InvalidInput("EARMARK_WEBHOOK_SECRET: after whsec_ it must be base64") from error
