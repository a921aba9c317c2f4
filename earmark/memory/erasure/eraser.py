"""Previews and carries out erasures. Every route, command and dialogue comes through here."""

import logging
from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import Connection, func, select

from earmark import runtime
from earmark.clock import Clock
from earmark.errors import Conflict, NotFound, Unavailable
from earmark.memory.erasure import report
from earmark.memory.erasure.clues import Matcher
from earmark.memory.erasure.plan import Selection
from earmark.memory.erasure.steps import Step, Steps, WholeUser, Words
from earmark.memory.erasure.trace import Trace, Tracer
from earmark.memory.query import Query, Search, Timings
from earmark.memory.store import facts, speakers, turns, users
from earmark.memory.store.database import Database
from earmark.memory.store.tables import core, metadata
from earmark.memory.store.tables.base import in_chunks
from earmark.memory.store.users import Defaults, Profile
from earmark.results import Erasure, ErasureItem

log = logging.getLogger(__name__)

_SEARCHED_TEXTS, _SEARCHED_CHARACTERS = 3, 400
_COUNTED = {
    "turn": "turns",
    "fact": "facts",
    "feeling": "feelings",
    "entity": "entities",
    "conversation": "sessions",
    "voiceprint": "voiceprints",
    "sound": "taught_sounds",
}


@dataclass(frozen=True)
class Eraser:
    """With `preview`, a call only says what would go."""

    db: Database
    defaults: Defaults
    clock: Clock
    search: Search
    tracer: Tracer
    steps: Steps

    async def erase(
        self, user: str, chosen: Selection, *, preview: bool = False, confirm: str | None = None
    ) -> Erasure:
        """With a preview's `confirm`, only if the same would go now."""
        return await runtime.WRITES.run(user, self._erase, user, chosen, preview, confirm)

    async def memory(self, user: str, id: str, *, preview: bool = False) -> Erasure:
        """`id` is a fact's, or the turn id of an episode."""

        def work() -> Erasure:
            with self.db.read() as conn:
                chosen = by_ids(conn, user, [id])
            if not chosen:
                raise NotFound(f"No memory has the id {id}")
            return self._erase(user, chosen, preview, None)

        return await runtime.WRITES.run(user, work)

    async def conversations(
        self, user: str, sessions: Collection[str], *, preview: bool = False
    ) -> Erasure:
        def work() -> Erasure:
            chosen, said = Selection(), select(core.turns.c.key).filter_by(user=user, erased=False)
            with self.db.read() as conn:
                for some in in_chunks(sessions):
                    chosen.turns.update(conn.scalars(said.where(core.turns.c.session.in_(some))))
            return self._erase(user, chosen, preview, None)

        return await runtime.WRITES.run(user, work)

    async def user(self, user: str, *, preview: bool = False) -> Erasure:
        """The report only counts. An export lists."""

        def work() -> Erasure:
            with self.db.read() as conn:
                known = users.exists(conn, user)
                counts = {kind: _count(conn, user, name) for kind, name in _COUNTED.items()}
            shown = report.summary({"user": int(known), **counts})
            if known and not preview:
                self._run(user, [WholeUser()])
                shown.erased = True
            return shown

        return await runtime.WRITES.run(user, work)

    def finish(self, user: str) -> None:
        """Blocking. After a transaction that began some steps."""
        try:
            self.steps.finish(user)
        except Unavailable as error:
            if user not in self.steps.unfinished():
                raise
            raise Unavailable(f"The erasure has begun, and is finished later. {error}") from error
        self.search.catch_up(user)

    async def resume(self) -> None:
        """Finish what a kill, a full disk or another server left half done."""
        for user in await runtime.WRITES.run("", self.steps.unfinished):
            try:
                await runtime.WRITES.run(user, self.finish, user)
            except Unavailable as error:
                log.warning("An erasure is still unfinished. %s", error)

    def _erase(self, user: str, chosen: Selection, preview: bool, confirm: str | None) -> Erasure:
        with self.db.read() as conn:
            profile = users.profile(conn, user, self.defaults)
            found = self.tracer.trace(conn, profile, chosen) if chosen else Trace()
        shown = report.of(found, profile.names)
        if confirm not in (None, shown.confirm):
            raise Conflict(
                "Nothing was erased: `confirm` does not match what memory holds on that now"
            )
        if shown.items:
            if not preview:
                self._run(user, [Words(**dict(batch)) for batch in found.batches()])
                shown.erased = True
            shown.related = self._related(profile, found, shown.texts)
        return shown

    def _run(self, user: str, steps: list[Step]) -> None:
        with self.db.write(user) as tx:
            # The user may have been erased since the trace.
            if users.exists(tx, user):
                self.steps.begin(tx, user, steps)
        self.finish(user)

    def _related(self, profile: Profile, found: Trace, texts: list[str]) -> list[ErasureItem]:
        texts = [fact.text for fact in found.facts] or texts
        text = ". ".join(texts[:_SEARCHED_TEXTS])[:_SEARCHED_CHARACTERS]
        now = profile.local(self.clock())
        query = Query(text, profile, now, speakers.DEFAULT, k=2 * report.MOST_RELATED)
        hits = self.search.search(query, Timings()) if text else []
        return report.related(hits, found, Matcher(found.clues))


def by_ids(conn: Connection, user: str, ids: Collection[str]) -> Selection:
    """The facts and the episodes that have these ids."""
    drawn = (facts.by_id(conn, user, id) for id in ids)
    said = turns.by_ids(conn, user, ids).values()
    return Selection({fact.key for fact in drawn if fact}, {t.key for t in said if not t.erased})


def _count(conn: Connection, user: str, table: str) -> int:
    query = select(func.count()).select_from(metadata.tables[table]).filter_by(user=user)
    return conn.execute(query).scalar_one()
