"""The turns that led up to a turn or a query, in which its follow-ups are read."""

from collections.abc import Sequence

from sqlalchemy import Connection, select

from earmark.language.analysis import ConversationSoFar, EarlierTurn
from earmark.memory.left.facts.quotes import MARKER
from earmark.memory.query import Query
from earmark.memory.store import turns
from earmark.memory.store.tables import core
from earmark.memory.store.turns import StoredTurn

_LOOKED_BACK = 6
_CHARACTERS = 600


def before(conn: Connection, turn: StoredTurn) -> ConversationSoFar:
    earlier = turns.before(conn, turn, _LOOKED_BACK)
    return ConversationSoFar(turn.at.date(), as_heard_by(turn.speaker, earlier))


def unerased(conn: Connection, turn: StoredTurn) -> list[StoredTurn]:
    """Empty after an erased passage, or the turn's "she" would be taken for somebody else."""
    said = core.turns.c
    blanked = select(said.erased | said.text.contains(MARKER)).where(said.key < turn.key)
    nearest = blanked.where(said.user == turn.user, said.session == turn.session)
    erased = any(conn.scalars(nearest.order_by(said.key.desc()).limit(_LOOKED_BACK)))
    return [] if erased else turns.before(conn, turn, _LOOKED_BACK)


def of(conn: Connection, query: Query) -> ConversationSoFar:
    return ConversationSoFar(query.at.date(), as_heard_by(query.speaker, said_before(conn, query)))


def said_before(conn: Connection, query: Query) -> list[StoredTurn]:
    user, said = query.profile.user, list[StoredTurn]()
    if query.session:
        asking = turns.by_ids(conn, user, [query.asking_turn]) if query.asking_turn else {}
        for turn in asking.values():
            said = turns.before(conn, turn, _LOOKED_BACK)
        if not asking:
            said = turns.latest(conn, user, query.session, _LOOKED_BACK)
        # A client may store a turn before it recalls for it.
        if not query.asking_turn and said and said[-1].text == query.text:
            said.pop()
    return said


def as_heard_by(speaker: str, said: Sequence[StoredTurn]) -> list[EarlierTurn]:
    return [EarlierTurn(turn.text[-_CHARACTERS:], turn.speaker == speaker) for turn in said]
