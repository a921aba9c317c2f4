"""How a fact came to stand as it does, and correcting it."""

from collections.abc import Callable
from datetime import datetime
from typing import Literal

from pydantic import Field
from sqlalchemy import Connection, insert, select, update

from earmark.language.statements import Statement
from earmark.memory.left.facts import ledger
from earmark.memory.left.facts.claims import Claim
from earmark.memory.store import facts, feed
from earmark.memory.store.facts import StoredFact
from earmark.memory.store.tables.facts import fact_revisions, fact_sources
from earmark.memory.store.tables.facts import facts as table
from earmark.memory.types import Memory


class Version(Memory):
    """A fact as it stood for a while."""

    action: Literal["ADD", "UPDATE", "DELETE", "EDIT"] = Field(description="How it came to stand.")
    written_by: str = Field(description="local, model, edit or application.")
    valid_until: datetime | None


def history(
    conn: Connection, fact: StoredFact, show: Callable[[list[StoredFact]], list[Memory]]
) -> list[Version]:
    """What it superseded, its own wordings, and what superseded it, oldest first."""
    # What holds now comes last, even after a fact that was dated in the future.
    line = sorted(_line(conn, fact), key=lambda f: (f.valid_until is None, f.said_at, f.key))
    arrivals = {each.superseded_by: each.closed_how for each in line}
    versions: list[Version] = []
    for each, shown in zip(line, show(line), strict=True):
        memory = shown.model_dump()
        revisions = select(fact_revisions).where(fact_revisions.c.fact == each.key)
        wordings = [
            {
                "text": old.text,
                "event_date": old.event_date,
                "status": "superseded",
                "written_by": old.written_by,
                "valid_until": old.replaced_at,
            }
            for old in conn.execute(revisions.order_by(fact_revisions.c.key))
        ]
        wordings.append({"written_by": each.written_by, "valid_until": each.valid_until})
        for index, wording in enumerate(wordings):
            action = "EDIT" if index else arrivals.get(each.id, "ADD")
            versions.append(Version.model_validate({**memory, **wording, "action": action}))
    return versions


def correct(
    tx: Connection, fact: StoredFact, statement: Statement, claim: Claim, now: datetime
) -> None:
    """Reword a fact in place. The turns that said otherwise are outdated from here on."""
    old = {
        name: getattr(fact, name) for name in ("user", "text", "event_date", "written_by", "claim")
    }
    tx.execute(insert(fact_revisions), {**old, "fact": fact.key, "replaced_at": now})
    tx.execute(
        update(table)
        .where(table.c.key == fact.key)
        .values(
            text=statement.text,
            event_date=statement.event_date,
            written_by="edit",
            claim=claim.model_dump(mode="json", exclude_defaults=True),
        )
    )
    tx.execute(
        update(fact_sources).where(fact_sources.c.fact == fact.key).values(relation=facts.CORRECTED)
    )
    ledger.set_cues(tx, fact, claim)
    ledger.announce(tx, fact)
    feed.record(tx, fact.user, "corrected", [fact.id])


def _line(conn: Connection, fact: StoredFact) -> list[StoredFact]:
    found = {fact.id: fact}
    latest = fact
    while latest.superseded_by and latest.superseded_by not in found:
        if (following := facts.by_id(conn, fact.user, latest.superseded_by)) is None:
            break
        latest = found[following.id] = following
    for each in (queue := [fact]):
        earlier = facts.where(conn, table.c.user == fact.user, table.c.superseded_by == each.id)
        queue += [older for older in earlier if older.id not in found]
        found |= {older.id: older for older in earlier}
    return list(found.values())
