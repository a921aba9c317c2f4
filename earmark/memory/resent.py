"""Tells history that a client sends again, with no ids, from words that are said again.

A message is recognised by the checksum of a turn's first wording. So it is still recognised once
the careful transcript has reworded the turn, or erasure has blanked it.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import pairwise

from sqlalchemy import Connection, select

from earmark.memory.store import facts
from earmark.memory.store.tables.core import turns
from earmark.memory.store.turns import checksum
from earmark.memory.store.users import Profile
from earmark.memory.types import NewTurn

# The same words further apart than this, with nothing around them to go by, were said twice.
_REPEATED_WITHIN = timedelta(minutes=30)
_LOOK_BACK = 1000


@dataclass(frozen=True, eq=False)
class Earlier:
    """A stored turn, as far as recognising it goes."""

    key: int
    id: str
    session: str
    role: str
    at: datetime
    marks: frozenset[int]
    """The checksums of its first and its present wording."""

    def is_near(self, moment: datetime) -> bool:
        return abs(moment - self.at) < _REPEATED_WITHIN


class RecentTurns:
    """A user's latest turns, in the order they were stored."""

    def __init__(self, conn: Connection, user: str, messages: int = 0) -> None:
        columns = turns.c["key", "id", "session", "role", "at", "text", "checksum"]
        query = select(*columns).where(turns.c.user == user).order_by(turns.c.key.desc())
        self.turns = [
            Earlier(key, id, session, role, at, frozenset({checksum(role, text), first}) - {None})
            for key, id, session, role, at, text, first in conn.execute(
                query.limit(_LOOK_BACK + messages)
            )
        ][::-1]
        self._by_mark: dict[int, list[Earlier]] = defaultdict(list)
        self._sessions: dict[str, list[Earlier]] = defaultdict(list)
        for turn in self.turns:
            self._sessions[turn.session].append(turn)
            for mark in turn.marks:
                self._by_mark[mark].append(turn)
        # Conversations may interleave, and one may go on in another.
        self._pairs: dict[tuple[int, int], dict[tuple[Earlier, Earlier], None]] = defaultdict(dict)
        for run in (self.turns, *self._sessions.values()):
            for one, other in pairwise(run):
                for marks in ((a, b) for a in one.marks for b in other.marks):
                    self._pairs[marks][one, other] = None

    def copies(self, turn: NewTurn) -> list[Earlier]:
        return self._by_mark.get(_mark(turn), [])

    def follows(self, before: NewTurn, turn: NewTurn) -> list[Earlier]:
        """The copies of `turn` that come right after a copy of `before`."""
        return [second for _, second in self._pairs.get((_mark(before), _mark(turn)), ())]

    def opens(self, turn: Earlier) -> bool:
        return self._sessions[turn.session][0] is turn

    def match(self, history: Sequence[NewTurn], now: datetime) -> list[Earlier | None]:
        """The stored turn that each message repeats. None for a message that is new."""
        marks = [_mark(turn) for turn in history]
        runs = (self.turns, self._sessions.get(history[0].session or "", []))
        overlap = max((_overlap(run, marks) for run in runs), key=len)
        found: list[Earlier | None] = [*overlap, *[None] * (len(marks) - len(overlap))]
        if len(overlap) > 1:
            return found
        # After a fresh first line, the same exchange as on another day is a new one.
        taken = set(overlap)
        for at, pair in enumerate(pairwise(marks)):
            for first, second in self._pairs.get(pair, ()):
                free = first not in taken or (found[at] and first in self.copies(history[at]))
                if free and second not in taken and (not overlap or second.is_near(now)):
                    found[at], found[at + 1] = found[at] or first, second
                    taken |= {found[at] or first, second}
                    break
        # A message that was once put into the middle has other neighbours in the record.
        last = max((at for at, turn in enumerate(found) if turn), default=0)
        # So has a first line, if another conversation went on before the second was sent.
        begun = sum(turn.role == "user" for turn in history) > 1
        for at in range(max(last, begun)):
            copies = (
                turn
                for turn in reversed(self.copies(history[at]))
                if turn not in taken and (last or turn.is_near(now))
            )
            if not found[at] and (copy := next(copies, None)):
                found[at] = copy
                taken.add(copy)
        return found


def unseen(
    conn: Connection, profile: Profile, messages: Sequence[NewTurn], now: datetime
) -> list[NewTurn]:
    """What is new in messages that may be a whole conversation so far, or only its last lines."""
    record, first = RecentTurns(conn, profile.user, len(messages)), messages[0]
    at = profile.local(first.at or now)
    found = record.match(messages, at)
    if len(messages) == 1 and not found[0]:
        found = [next((turn for turn in record.copies(first)[::-1] if record.opens(turn)), None)]
    said = [turn for turn, sent in zip(found, messages, strict=True) if sent.role == "user"]
    if len(said) == 1 and said[0] and _said_again(conn, said[0], first.session, at):
        return list(messages)
    return [message for message, turn in zip(messages, found, strict=True) if turn is None]


def _said_again(conn: Connection, turn: Earlier, session: str | None, at: datetime) -> bool:
    """One exchange by itself is a statement. It is a retry only if it could change nothing."""
    if not turn.is_near(at) or session not in (None, turn.session):
        return True
    text = conn.execute(select(turns.c.text).where(turns.c.key == turn.key)).scalar_one()
    reworded = turn.marks != {checksum(turn.role, text)}
    return reworded or bool(facts.outdated_turns(conn, [turn.key]))


def _overlap(run: Sequence[Earlier], marks: Sequence[int]) -> Sequence[Earlier]:
    """The longest end of `run` that the messages begin with."""
    for start in range(max(len(run) - len(marks), 0), len(run)):
        if all(marks[at - start] in run[at].marks for at in range(start, len(run))):
            return run[start:]
    return []


def _mark(turn: NewTurn) -> int:
    return checksum(turn.role, turn.text)
