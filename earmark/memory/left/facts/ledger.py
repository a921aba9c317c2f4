"""Writes facts. Closing one destroys nothing."""

import uuid
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from sqlalchemy import Connection, delete, insert, select, update

from earmark.language.quotations import Span
from earmark.language.statements import Statement
from earmark.memory.left.facts.claims import Action, Claim, Told
from earmark.memory.left.facts.neighbours import cues
from earmark.memory.store import changes, facts, feed, turns
from earmark.memory.store.facts import StoredFact
from earmark.memory.store.tables.facts import fact_cues, fact_sources
from earmark.memory.store.tables.facts import facts as table
from earmark.memory.store.turns import StoredTurn


@dataclass
class Entry:
    """A statement, and how it stands to the facts around it."""

    statement: Statement
    claim: Claim
    written_by: str
    repeats: StoredFact | None = None
    closes: list[tuple[StoredFact, Action]] = field(default_factory=list)
    closed_by: list[tuple[StoredFact, Action]] = field(default_factory=list)
    """Facts that were said later, though they arrived first."""
    begun: dict[int, tuple[StoredTurn, list[Span]]] = field(default_factory=dict)
    """By key, the earlier turns that began its sentence."""
    displaces: list[StoredFact] = field(default_factory=list)
    """Facts that were drawn from only that beginning."""
    pinned: bool = False

    @property
    def told(self) -> Told:
        return Told(self.statement.text, self.claim)


def record(tx: Connection, turn: StoredTurn, entries: Sequence[Entry]) -> None:
    for entry in entries:
        if turns.by_keys(tx, entry.begun) != {
            key: first for key, (first, _) in entry.begun.items()
        }:
            continue  # Its beginning was erased meanwhile.
        fact = _confirm(tx, entry.repeats, turn) if entry.repeats else _add(tx, turn, entry)
        if fact is None:
            continue
        add_source(tx, fact, turn, facts.SAID, entry.statement.spans)
        for first, spans in entry.begun.values():
            add_source(tx, fact, first, facts.BEGUN if fact.turn == turn.key else facts.SAID, spans)
        for fragment in entry.displaces:
            withdraw(tx, fragment, heir=fact.id)
        for old, how in entry.closes:
            close(tx, old, fact.id, how, turn.at)
            if old.text == entry.statement.mends:  # A slip was never true.
                slips = update(fact_sources).where(fact_sources.c.fact == old.key)
                tx.execute(slips.values(relation=facts.CORRECTED))
        if entry.closed_by and not entry.repeats:
            later, how = min(entry.closed_by, key=lambda pair: _said_after(pair[0], turn.at))
            close(tx, fact, later.id, how, _said_after(later, turn.at))


def add_source(
    tx: Connection, fact: StoredFact, turn: StoredTurn, relation: str, spans: Iterable[Span]
) -> None:
    row = {"user": fact.user, "fact": fact.key, "turn": turn.key, "relation": relation}
    tx.execute(insert(fact_sources), {**row, "spans": list(spans)})


def set_cues(tx: Connection, fact: StoredFact, claim: Claim) -> None:
    tx.execute(delete(fact_cues).where(fact_cues.c.fact == fact.key))
    if rows := [{"user": fact.user, "fact": fact.key, "cue": c} for c in cues(claim, fact.speaker)]:
        tx.execute(insert(fact_cues), rows)


def set_claim(tx: Connection, fact: StoredFact, claim: Claim) -> None:
    stored = claim.model_copy(update={"day": fact.event_date}).model_dump(
        mode="json", exclude_defaults=True
    )
    tx.execute(update(table).where(table.c.key == fact.key).values(claim=stored))
    set_cues(tx, fact, claim)


def closed_by(conn: Connection, closers: Sequence[StoredFact], at: datetime) -> list[StoredFact]:
    """What these facts had superseded by `at`."""
    theirs = (
        table.c.user.in_({f.user for f in closers}),
        table.c.superseded_by.in_([f.id for f in closers]),
    )
    return facts.where(conn, *theirs, table.c.valid_until <= at) if closers else []


def announce(tx: Connection, fact: StoredFact) -> None:
    """Tell the index that a fact changed, and with it the standing of the turns that state it."""
    sources = tx.execute(select(fact_sources.c.turn).where(fact_sources.c.fact == fact.key))
    changes.record(tx, fact.user, changes.TURN, set(sources.scalars()))
    changes.record(tx, fact.user, changes.FACT, [fact.key])


def _add(tx: Connection, turn: StoredTurn, entry: Entry) -> StoredFact:
    # "It moved to four o'clock" leaves the day as it was.
    days = (old.event_date for old, how in entry.closes if how == "UPDATE" and entry.claim.clock)
    day = entry.statement.event_date or next(days, None)
    claim = entry.claim.model_copy(update={"day": day})
    values = {
        "user": turn.user,
        "id": f"fact_{uuid.uuid4().hex}",
        "speaker": turn.speaker,
        "text": entry.statement.text,
        "turn": turn.key,
        "said_at": turn.at,
        "utc_offset_s": int((turn.at.utcoffset() or timedelta()).total_seconds()),
        "affirmed_at": turn.at,
        "event_date": day,
        "status": "current",
        "written_by": entry.written_by,
        "claim": claim.model_dump(mode="json", exclude_defaults=True),
        "pinned": entry.pinned,
        "metadata": turn.metadata,
    }
    fact = facts.from_row(tx.execute(insert(table).returning(table), values).one())
    set_cues(tx, fact, claim)
    changes.record(tx, turn.user, changes.FACT, [fact.key])
    feed.record(tx, turn.user, "added", [fact.id])
    return fact


def _confirm(tx: Connection, fact: StoredFact, turn: StoredTurn) -> StoredFact | None:
    """None if the fact was erased in the meantime."""
    this = update(table).where(table.c.key == fact.key)
    if not tx.execute(this.values(affirmed_at=max(fact.affirmed_at, turn.at))).rowcount:
        return None
    changes.record(tx, turn.user, changes.FACT, [fact.key])
    return fact


def close(tx: Connection, fact: StoredFact, by: str | None, how: Action, at: datetime) -> None:
    closing = {"status": "superseded", "valid_until": at, "superseded_by": by, "closed_how": how}
    if tx.execute(update(table).filter_by(key=fact.key).values(closing)).rowcount:
        announce(tx, fact)
        feed.record(tx, fact.user, "superseded", [fact.id])


def withdraw(tx: Connection, fact: StoredFact, heir: str | None) -> None:
    """Remove a fact that was misread, and leave its turns. `heir` takes over what it closed."""
    for older in facts.where(tx, table.c.user == fact.user, table.c.superseded_by == fact.id):
        if heir:
            tx.execute(update(table).where(table.c.key == older.key).values(superseded_by=heir))
        else:
            reopen(tx, older)
    announce(tx, fact)
    tx.execute(delete(table).where(table.c.key == fact.key))
    feed.record(tx, fact.user, "erased", [fact.id])


def reopen(tx: Connection, fact: StoredFact) -> None:
    open_again = dict.fromkeys(["valid_until", "superseded_by", "closed_how"])
    tx.execute(update(table).where(table.c.key == fact.key).values(status="current", **open_again))
    announce(tx, fact)
    feed.record(tx, fact.user, "added", [fact.id])


def _said_after(fact: StoredFact, moment: datetime) -> datetime:
    return fact.said_at if fact.said_at > moment else fact.affirmed_at
