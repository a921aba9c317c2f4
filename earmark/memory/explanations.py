"""A stored reply, with the turn that it answered and the memories that it was given. Blocking."""

from pydantic import BaseModel, Field
from sqlalchemy import Connection, select

from earmark.errors import NotFound
from earmark.memory.query import as_hit
from earmark.memory.store import facts, turns
from earmark.memory.store.database import Database
from earmark.memory.store.tables import core
from earmark.memory.store.tables.facts import facts as fact_table
from earmark.memory.store.tables.working import reply_prompts
from earmark.memory.store.users import Profile
from earmark.memory.types import Memory, Role, Turn
from earmark.memory.working import replies
from earmark.memory.working.replies import ReplyRecord


class Explanation(BaseModel):
    given: ReplyRecord
    asked: Turn | None = Field(description="Null if there was none, or it is erased.")
    answer: Turn | None = Field(description="Null if it was not stored, or is erased.")
    memories: list[Memory] = Field(description="As they are now, without erased ones.")


def explain(db: Database, profile: Profile, id: str | None) -> Explanation:
    """`id` is a reply's, or that of the turn that it answered. None is the latest reply."""
    user, column = profile.user, reply_prompts.c
    query = select(column.id, column.asking_turn).filter_by(user=user)
    with db.read() as conn:
        if id:
            ids = [id, _beside(conn, user, id, "assistant") or id]
            query = query.where(column.id.in_(ids) | (column.asking_turn == id))
        row = conn.execute(query.order_by(column.key.desc()).limit(1)).first()
        if row is None:
            raise NotFound("There is no record of that reply")
        given = replies.get(conn, user, row.id)
        ids = list(dict.fromkeys(given.memory_ids))
        asking = row.asking_turn or _beside(conn, user, row.id, "user") or ""
        stored = turns.by_ids(conn, user, [row.id, asking, *ids])
        drawn = facts.where(conn, fact_table.c.user == user, fact_table.c.id.in_(ids))
        found = {each.id: each for each in facts.memories(conn, drawn, profile.names).values()}
    said = {turn.id: turn for turn in stored.values() if not turn.erased}
    found |= {turn.id: as_hit(turn, profile).memory for turn in said.values()}
    shown = {turn.id: turn.public(profile.names) for turn in said.values()}
    return Explanation(
        given=given,
        asked=shown.get(asking),
        answer=shown.get(row.id),
        memories=[found[each] for each in ids if each in found],
    )


def _beside(conn: Connection, user: str, id: str, role: Role) -> str | None:
    """The id of the other half of this turn's exchange, if that is the half with this role.

    A prompt that holds the working context does not name the turn that it answers.
    """
    turn, column = turns.by_ids(conn, user, [id]).get(id), core.turns.c
    if turn is None or turn.role == role:
        return None
    query = select(column.id, column.role).filter_by(user=user, session=turn.session)
    if role == "assistant":
        query = query.where(column.key > turn.key).order_by(column.key)
    else:
        query = query.where(column.key < turn.key).order_by(column.key.desc())
    row = conn.execute(query.limit(1)).first()
    return str(row.id) if row and row.role == role else None
