"""What a user allows Earmark to infer and keep. Withdrawing consent erases what it allowed."""

import asyncio
from dataclasses import dataclass

from pydantic import BaseModel, StrictBool
from sqlalchemy import ColumnElement, Connection, Table, or_, select, update

from earmark import runtime
from earmark.errors import Conflict
from earmark.memory.erasure import report
from earmark.memory.erasure.eraser import Eraser
from earmark.memory.erasure.steps import EMOTION_COLUMNS, ROWS_IN_A_STEP, Emotions
from earmark.memory.store import users, voices
from earmark.memory.store.database import Database
from earmark.memory.store.tables import core
from earmark.memory.store.tables.base import in_chunks
from earmark.memory.store.tables.persona import feelings as feeling_table
from earmark.memory.store.tables.working import reply_prompts
from earmark.memory.store.users import Defaults
from earmark.results import Erasure

_TAGGED = or_(*(core.turns.c[name].is_not(None) for name in EMOTION_COLUMNS))


class Consent(BaseModel, extra="forbid"):
    """In a change, a field left out stays as it is."""

    voiceprints: StrictBool = False
    emotion: StrictBool = True


@dataclass
class Consents:
    db: Database
    defaults: Defaults
    eraser: Eraser

    async def get(self, user: str) -> Consent:
        """What is in force, which for emotion also depends on the server."""

        def read() -> Consent:
            with self.db.read() as conn:
                profile = users.profile(conn, user, self.defaults)
            return Consent(voiceprints=profile.voiceprints, emotion=profile.emotion)

        return await asyncio.to_thread(read)

    async def change(self, user: str, change: Consent, *, preview: bool = False) -> Erasure:
        """When this returns, what was withdrawn is gone from the disk too."""
        values = change.model_dump(exclude_unset=True)
        if values.get("emotion") and not self.defaults.emotion_allowed:
            raise Conflict(
                "Emotion inference is off for this whole server (EARMARK_EMOTION=false), so a user "
                "cannot turn it on. Nothing was changed."
            )
        return await runtime.WRITES.run(user, self._change, user, values, preview)

    def _change(self, user: str, values: dict[str, bool], preview: bool) -> Erasure:
        with self.db.read() as conn:
            chosen = stored(conn, user)
            before = (chosen or Consent()).model_dump()
            withdrawn = {name for name in values if before[name] and not values[name]}
            counts = {}
            if "voiceprints" in withdrawn:
                counts["voiceprint"] = len(voices.printed(conn, user))
            if "emotion" in withdrawn:
                counts["feeling"] = len(_keys(conn, user, feeling_table))
                counts["emotion tag"] = len(_keys(conn, user, core.turns, _TAGGED))
        shown = report.summary(counts)
        if preview or not values or (chosen and before | values == before):
            return shown
        with self.db.write(user) as tx:
            users.ensure(tx, user)
            tx.execute(update(core.users).where(core.users.c.id == user).values(values))
            if "voiceprints" in withdrawn:
                voices.erase_prints(tx, user)
            if "emotion" in withdrawn:
                voices.erase_baselines(tx, user)
                self.eraser.steps.begin(tx, user, _emotion_steps(tx, user))
        if withdrawn:
            self.eraser.finish(user)
        shown.erased = bool(shown.counts)
        return shown


def stored(conn: Connection, user: str) -> Consent | None:
    """What the user chose, whatever the server allows. None for an unknown user."""
    row = conn.execute(select(core.users).filter_by(id=user)).first()
    return Consent(voiceprints=row.voiceprints, emotion=row.emotion) if row else None


def _emotion_steps(conn: Connection, user: str) -> list[Emotions]:
    keys = {
        "feelings": _keys(conn, user, feeling_table),
        "turns": _keys(conn, user, core.turns, _TAGGED),
        "prompts": _keys(conn, user, reply_prompts),
    }
    steps = [
        Emotions.model_validate({kind: some})
        for kind, listed in keys.items()
        for some in in_chunks(listed, ROWS_IN_A_STEP)
    ]
    # Even an empty step tells replies in progress of the erasure.
    return steps or [Emotions()]


def _keys(conn: Connection, user: str, table: Table, *which: ColumnElement[bool]) -> list[int]:
    return list(conn.scalars(select(table.c.key).filter_by(user=user).where(*which)))
