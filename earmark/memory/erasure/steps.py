"""Runs an erasure as short transactions, so that other users get to write in between.

The first transaction stores the steps that remain. So an erasure that has begun is finished, by the
next start or by another server if need be.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import BaseModel, Field, TypeAdapter
from sqlalchemy import Connection, delete, insert, select, update

from earmark.memory.erasure import apply, contexts
from earmark.memory.erasure.plan import Batch
from earmark.memory.left.graph.entity_graph import EntityGraph
from earmark.memory.store import changes, feelings, users
from earmark.memory.store.database import Database
from earmark.memory.store.tables import core, metadata
from earmark.memory.store.tables.working import reply_lookups

ROWS_IN_A_STEP = 200
"""Set by `earmark bench storage`, so that a step holds the write lock for tens of milliseconds."""
EMOTION_COLUMNS = ("emotion", "word_emotion", "voice_emotion")

# A reader that finds a row also finds those that it refers to. The rest go through foreign keys.
_USER_TABLES = [
    metadata.tables[name]
    for name in (
        *("jobs", "reply_prompts", "reply_preambles", "context_revisions", "context_blocks"),
        *(
            "feelings",
            "links",
            "fact_cues",
            "facts",
            "turns",
            "entities",
            "activations",
            "sessions",
            "feed",
        ),
    )
]


class Words(Batch):
    kind: Literal["words"] = "words"


class WholeUser(BaseModel):
    kind: Literal["user"] = "user"


class Emotions(BaseModel):
    """Rows that hold something which emotion inference gave."""

    kind: Literal["emotions"] = "emotions"
    turns: list[int] = []
    feelings: list[int] = []
    prompts: list[int] = []


class Name(BaseModel):
    """Prompts that hold a deleted speaker's name."""

    kind: Literal["name"] = "name"
    name: str
    with_feelings: bool
    prompts: list[int]


Step = Words | WholeUser | Emotions | Name
_STEP: TypeAdapter[Step] = TypeAdapter(Annotated[Step, Field(discriminator="kind")])


@dataclass(frozen=True)
class Steps:
    """Blocking."""

    db: Database
    graph: EntityGraph

    def begin(self, tx: Connection, user: str, steps: Sequence[Step]) -> None:
        """Do the first, and store the others. Call `finish` once the transaction has ended."""
        waiting = steps[1:] if steps and self._do(tx, user, steps[0]) else steps
        if waiting:
            rows = [{"user": user, "step": step.model_dump_json()} for step in waiting]
            tx.execute(insert(core.erasures), rows)

    def finish(self, user: str) -> None:
        """When this returns, the erased bytes have left the record's files."""
        first = select(core.erasures).filter_by(user=user).order_by(core.erasures.c.key).limit(1)
        while True:
            with self.db.read() as conn:
                if (row := conn.execute(first).first()) is None:
                    break
            step, this = _STEP.validate_json(row.step), core.erasures.c.key == row.key
            with self.db.write(user) as tx:
                # Another thread or server may have done it meanwhile.
                if tx.scalar(select(core.erasures.c.key).where(this)) and self._do(tx, user, step):
                    tx.execute(delete(core.erasures).where(this))
        self.db.scrub()

    def unfinished(self) -> list[str]:
        """The users who have steps waiting."""
        with self.db.read() as conn:
            return list(conn.scalars(select(core.erasures.c.user).distinct()))

    def _do(self, tx: Connection, user: str, step: Step) -> bool:
        """Whether the step is then done."""
        match step:
            case WholeUser():
                return _erase_some_of(tx, user)
            case Words():
                apply.erase(tx, user, step, self.graph)
                return True
            case Emotions():
                unread = dict.fromkeys(EMOTION_COLUMNS)
                tx.execute(
                    update(core.turns).where(core.turns.c.key.in_(step.turns)).values(unread)
                )
                feelings.remove(tx, user, feelings.by_keys(tx, step.feelings))
                contexts.erase_emotion(tx, step.prompts)
            case Name():
                contexts.erase_name_in_prompts(tx, step.prompts, step.name, step.with_feelings)
        tx.execute(delete(reply_lookups).filter_by(user=user))
        changes.record(tx, user, changes.WORDS_ERASED, [0])
        return True


def _erase_some_of(tx: Connection, user: str) -> bool:
    """Whether the user is then gone. What they say meanwhile goes with them."""
    room = ROWS_IN_A_STEP
    for table in _USER_TABLES:
        some = select(table.c.key).filter_by(user=user).limit(room)
        room -= tx.execute(delete(table).where(table.c.key.in_(some))).rowcount
        if room <= 0:
            return False
    users.erase(tx, user)
    return True
