"""Finds erased words in turns, and blanks them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from sqlalchemy import Connection, Row, bindparam, delete, select, update

from earmark.language.quotations import Span
from earmark.memory.background import careful
from earmark.memory.erasure.clues import Matcher
from earmark.memory.left.facts import quotes, step
from earmark.memory.left.facts.claims import Claim
from earmark.memory.store import changes, jobs
from earmark.memory.store.facts import BEGUN
from earmark.memory.store.tables import core
from earmark.memory.store.tables.base import in_chunks, newer
from earmark.memory.store.tables.facts import fact_sources, facts
from earmark.memory.store.turns import Heard, StoredTurn
from earmark.memory.voices import introductions

Spans = Mapping[int, list[Span]]
"""By the key of a turn."""

_BEFORE_FACTS = (careful.STEP, introductions.STEP, step.STEP)
_UNHEARD = Heard().model_dump(exclude={"start_s", "end_s"})
_SOURCES = select(fact_sources, facts.c.turn.label("origin"), facts.c.claim).join(
    facts, facts.c.key == fact_sources.c.fact
)
_SET_TURN = update(core.turns).where(core.turns.c.key == bindparam("turn"))
_SET_SOURCE = update(fact_sources).where(fact_sources.c.key == bindparam("source"))


def sources(conn: Connection, said: Iterable[int]) -> dict[int, list[Row[*tuple[Any, ...]]]]:
    """By turn, the facts that it states or repeats. `origin` is the turn that a fact came from."""
    found = defaultdict(list)
    for keys in in_chunks(said):
        for source in conn.execute(_SOURCES.where(fact_sources.c.turn.in_(keys))):
            found[source.turn].append(source)
    return found


def facts_stated(conn: Connection, spans: Spans) -> set[int]:
    """The facts that were drawn from these stretches."""
    return {
        source.fact
        for turn, listed in sources(conn, spans).items()
        for source in listed
        if (source.origin == turn or source.relation == BEGUN)
        and (not source.spans or _overlap(source.spans, spans[turn]))
    }


def quoting(conn: Connection, user: str, matcher: Matcher, after: int | None = None) -> Spans:
    """Where the user's turns hold the erased words. With `after`, among newer turns only."""
    said = core.turns.c
    waiting = (
        select(core.jobs.c.turn).filter_by(user=user).where(core.jobs.c.step.in_(_BEFORE_FACTS))
    )
    unread = set(conn.scalars(waiting))
    query = select(said.key, said.role, said.text).where(
        newer(core.turns, user, after), ~said.erased, matcher.might_be_in(said.text)
    )
    found = {}
    for key, role, text in conn.execute(query):
        # A turn that has yet to be read could bring the fact back in other words.
        loosely = role == "assistant" or key in unread
        if spans := matcher.restated_in(text) if loosely else matcher.repeated_in(text):
            found[key] = spans
    return found


def sparing_other_facts(
    conn: Connection,
    said: Collection[StoredTurn],
    spans: Spans,
    doomed: Collection[int],
    words: frozenset[str],
) -> Spans:
    """In "I'm allergic to nuts and eggs" the shared words still serve the other fact."""
    stating, found = sources(conn, (turn.key for turn in said)), {}
    for turn in (turn for turn in said if turn.role == "user"):
        if others := [source for source in stating[turn.key] if source.fact not in doomed]:
            needed = {word for s in others for word in Claim.model_validate(s.claim).mentions}
            # A model may have quoted the whole sentence for each fact in it.
            secret = quotes.occurrences(turn.text, words, needed)
            exposed = [word for word in secret if _overlap([word], spans[turn.key])]
            spared = [span for source in others for span in source.spans]
            found[turn.key] = quotes.without(spans[turn.key], spared) + exposed
    return found


def blank(
    tx: Connection, user: str, said: Mapping[int, StoredTurn], spans: Spans
) -> dict[int, str]:
    """Put markers in these turns, and drop their audio. Gives what is left of each."""
    cuts = {key: found for key in said if (found := quotes.cuts(said[key].text, spans[key]))}
    left = {key: quotes.blank(said[key].text, cuts[key]) for key in cuts}
    if not left:
        return left
    emptied = [key for key in left if left[key] == quotes.MARKER]
    # `final` keeps a pending careful transcript from restoring the words.
    settled = {"final": True, "live_text": None}
    tx.execute(_SET_TURN, [{"turn": key, "text": left[key], **settled} for key in left])
    tx.execute(
        update(core.turns)
        .where(core.turns.c.key.in_(emptied))
        .values(erased=True, metadata=None, **_UNHEARD)
    )
    jobs.cancel(tx, emptied)
    tx.execute(update(core.jobs).where(core.jobs.c.turn.in_(left)).values(audio=None))
    changes.record(tx, user, changes.TURN, left)

    stating = [source for listed in sources(tx, left).values() for source in listed]
    unconfirmed = [s for s in stating if s.turn in emptied and s.origin != s.turn]
    tx.execute(delete(fact_sources).where(fact_sources.c.key.in_([s.key for s in unconfirmed])))
    changes.record(tx, user, changes.FACT, {source.fact for source in unconfirmed})
    if moved := [
        {"source": source.key, "spans": quotes.after_blanking(source.spans, cuts[source.turn])}
        for source in stating
        if source.turn not in emptied
    ]:
        tx.execute(_SET_SOURCE, moved)
    return left


def drop_live_texts(tx: Connection, user: str, matcher: Matcher) -> None:
    """A live transcript may hold the erased words where the careful one does not."""
    live = core.turns.c.live_text
    quoting = (core.turns.c.user == user, live.is_not(None), matcher.might_be_in(live))
    tx.execute(update(core.turns).where(*quoting).values(live_text=None))


def _overlap(these: Iterable[Span], those: Collection[Span]) -> bool:
    return any(a < d and c < b for a, b in these for c, d in those)
