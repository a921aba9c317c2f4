"""A user's settings."""

import asyncio
from dataclasses import dataclass

from pydantic import BaseModel
from sqlalchemy import update

from earmark import runtime
from earmark.locales import Language, Timezone
from earmark.memory.store import speakers, users
from earmark.memory.store.database import Database
from earmark.memory.store.tables import core
from earmark.memory.store.users import Defaults, Profile
from earmark.memory.types import Eagerness, Instructions, Name, Speed, Vocabulary


class UserSettings(BaseModel, extra="forbid"):
    """In a change, a field left out stays as it is, and null returns it to the default."""

    timezone: Timezone | None = None
    language: Language | None = None
    name: Name | None = None
    vocabulary: Vocabulary | None = None
    eagerness: Eagerness | None = None
    instructions: Instructions | None = None
    voice: Name | None = None
    speed: Speed | None = None


@dataclass
class Profiles:
    db: Database
    defaults: Defaults

    async def get(self, user: str) -> Profile:
        def read() -> Profile:
            with self.db.read() as conn:
                return users.profile(conn, user, self.defaults)

        return await asyncio.to_thread(read)

    async def settings(self, user: str) -> UserSettings:
        profile = await self.get(user)
        name = profile.names[speakers.DEFAULT]
        return UserSettings(
            timezone=profile.zone.key,
            language=profile.language,
            name=None if name == speakers.DEFAULT else name,
            vocabulary=list(profile.vocabulary),
            eagerness=profile.eagerness,
            instructions=profile.instructions,
            voice=profile.voice,
            speed=profile.speed,
        )

    async def change(self, user: str, change: UserSettings) -> UserSettings:
        await runtime.WRITES.run(user, self._change, user, change)
        return await self.settings(user)

    def _change(self, user: str, change: UserSettings) -> None:
        with self.db.write(user) as tx:
            users.ensure(tx, user)
            if values := change.model_dump(exclude_unset=True, exclude={"name"}):
                tx.execute(update(core.users).where(core.users.c.id == user).values(values))
            if "name" in change.model_fields_set:
                speakers.rename(tx, user, speakers.DEFAULT, change.name)
