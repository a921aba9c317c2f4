"""The sounds that a user has taught."""

from dataclasses import dataclass

from pydantic import BaseModel, Field
from sqlalchemy import delete, select

from earmark.errors import NotFound
from earmark.memory.erasure import report
from earmark.memory.store import users, voices
from earmark.memory.store.database import Database
from earmark.memory.store.paging import paged
from earmark.memory.store.tables.voices import taught_sounds
from earmark.memory.types import Page
from earmark.models.arrays import Floats
from earmark.results import Erasure


class TaughtSound(BaseModel):
    id: str = Field(description="The label that turns get.")
    clips: int


@dataclass
class TaughtSounds:
    """Blocking."""

    db: Database

    def vectors(self, user: str, model: str) -> dict[str, Floats]:
        with self.db.read() as conn:
            return voices.sounds(conn, user, model)

    def add(self, user: str, label: str, model: str, vectors: list[Floats]) -> TaughtSound:
        with self.db.write(user) as tx:
            users.ensure(tx, user)
            return TaughtSound(id=label, clips=voices.add_to_sound(tx, user, label, model, vectors))

    def page(self, user: str, limit: int = 100, cursor: str | None = None) -> Page[TaughtSound]:
        with self.db.read() as conn:
            return paged(
                conn,
                select(taught_sounds).filter_by(user=user),
                [taught_sounds.c.key],
                lambda rows: [TaughtSound(id=row.label, clips=len(row.vectors)) for row in rows],
                limit,
                cursor,
            )

    def delete(self, user: str, label: str, *, preview: bool = False) -> Erasure:
        with self.db.read() as conn:
            if not conn.scalar(select(taught_sounds.c.key).filter_by(user=user, label=label)):
                raise NotFound(f"No sound called {label} has been taught")
        shown = report.summary({"sound": 1}, texts=[label])
        if not preview:
            with self.db.write(user) as tx:
                tx.execute(delete(taught_sounds).filter_by(user=user, label=label))
            self.db.scrub()
            shown.erased = True
        return shown
