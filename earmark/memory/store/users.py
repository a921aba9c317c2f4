"""Users: one memory space each, with its settings and consent."""

from dataclasses import dataclass, replace
from datetime import datetime
from zoneinfo import ZoneInfo

from sqlalchemy import Connection, bindparam, delete, insert, select

from earmark.memory.store import changes, speakers
from earmark.memory.store.tables import core
from earmark.memory.types import Eagerness

_USER = select(core.users).where(core.users.c.id == bindparam("user"))


@dataclass(frozen=True)
class Defaults:
    """What the server sets for users who have not chosen."""

    timezone: str = "UTC"
    language: str = "en"
    emotion_allowed: bool = True


@dataclass(frozen=True)
class Profile:
    user: str
    zone: ZoneInfo
    language: str
    voiceprints: bool
    emotion: bool
    names: speakers.Names
    vocabulary: tuple[str, ...] = ()
    eagerness: Eagerness = "medium"
    instructions: str | None = None
    voice: str | None = None
    speed: float = 1.0

    def speaking(self, language: str | None) -> "Profile":
        """For a turn that may be in another language than the user's own."""
        return replace(self, language=language) if language else self

    def local(self, moment: datetime) -> datetime:
        """`moment` as the speaker's clock showed it.

        UTC is how programs write time and says nothing of where the speaker was, so only another
        offset overrides the user's zone.
        """
        if moment.tzinfo is None:
            return moment.replace(tzinfo=self.zone)
        return moment if moment.utcoffset() else moment.astimezone(self.zone)


def profile(conn: Connection, user: str, defaults: Defaults) -> Profile:
    """A user's profile. An unknown user has the defaults."""
    row = conn.execute(_USER, {"user": user}).one_or_none()
    return Profile(
        user=user,
        zone=ZoneInfo((row.timezone if row else None) or defaults.timezone),
        language=(row.language if row else None) or defaults.language,
        voiceprints=row.voiceprints if row else False,
        emotion=defaults.emotion_allowed and (row.emotion if row else True),
        names=speakers.names(conn, user),
        vocabulary=tuple((row.vocabulary if row else None) or ()),
        eagerness=(row.eagerness if row else None) or Profile.eagerness,
        instructions=row.instructions if row else None,
        voice=row.voice if row else None,
        speed=(row.speed if row else None) or Profile.speed,
    )


def exists(conn: Connection, user: str) -> bool:
    return conn.execute(_USER, {"user": user}).first() is not None


def ensure(tx: Connection, user: str) -> None:
    if not exists(tx, user):
        tx.execute(insert(core.users).values(id=user))
        tx.execute(insert(core.speakers).values(user=user, id=speakers.DEFAULT))


def erase(tx: Connection, user: str) -> None:
    """Delete a user, and through foreign keys every row of theirs."""
    if tx.execute(delete(core.users).where(core.users.c.id == user)).rowcount:
        changes.record(tx, user, changes.USER_ERASED, [0])
