"""Users, their conversations, the change log and the background queue."""

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Float,
    Index,
    Integer,
    LargeBinary,
    Table,
    Text,
    UniqueConstraint,
    false,
    text,
)

from earmark.memory.store.tables.base import Instant, Key, metadata, reference, user_table

users = Table(
    "users",
    metadata,
    Column("id", Text, primary_key=True),
    # Null follows the server's setting.
    Column("timezone", Text),
    Column("language", Text),
    Column("voiceprints", Boolean, nullable=False, default=False),
    Column("emotion", Boolean, nullable=False, default=True),
    Column("vocabulary", JSON(none_as_null=True)),
    Column("eagerness", Text),
    Column("instructions", Text),
    Column("voice", Text),
    Column("speed", Float),
)

# Other tables hold a speaker's id, in a column named `speaker`, so a rename touches one row.
speakers = user_table(
    "speakers",
    Column("id", Text, nullable=False),
    Column("name", Text),
    UniqueConstraint("user", "id"),
)

sessions = user_table(
    "sessions",
    Column("id", Text, nullable=False),
    Column("started_at", Instant, nullable=False),
    # When the last turn arrived, which for an import is not when it was said.
    Column("active_at", Instant, nullable=False),
    Column("closed", Boolean, nullable=False, default=False),
    UniqueConstraint("user", "id"),
    Index(None, "closed", "user", "active_at"),
)

_MISHEARD = text("live_text IS NOT NULL")

turns = user_table(
    "turns",
    Column("id", Text, nullable=False),
    Column("session", Text, nullable=False),
    Column("role", Text, nullable=False),
    Column("speaker", Text, nullable=False),
    Column("at", Instant, nullable=False),
    Column("utc_offset_s", Integer, nullable=False),
    Column("text", Text, nullable=False),
    # Of the first wording, so that history which a client resends with no ids is known too.
    Column("checksum", Integer),
    Column("final", Boolean, nullable=False),
    # An erased turn keeps its row, so that resending its id does not bring the words back.
    Column("erased", Boolean, nullable=False, default=False),
    # Said over a socket, and not posted or uploaded.
    Column("live", Boolean, nullable=False, default=False),
    Column("start_s", Float),
    Column("end_s", Float),
    Column("emotion", JSON(none_as_null=True)),
    Column("word_emotion", JSON(none_as_null=True)),
    Column("voice_emotion", JSON(none_as_null=True)),
    Column("style", JSON, nullable=False),
    Column("sounds", JSON, nullable=False),
    # Null is the user's own.
    Column("language", Text),
    Column("confidence", Float),
    Column("doubtful", Boolean, nullable=False, default=False, server_default=false()),
    Column("live_text", Text),
    Column("metadata", JSON(none_as_null=True)),
    UniqueConstraint("user", "id"),
    Index(None, "user", "at", "key"),
    Index(None, "user", "session", "at", "key"),
    Index("ix_turns_misheard", "user", sqlite_where=_MISHEARD, postgresql_where=_MISHEARD),
)

IS_ERASURE = text("kind IN ('erased', 'user')")

# Outlives its user: the index learns of a deletion from here.
changes = Table(
    "changes",
    metadata,
    Column("seq", Key, primary_key=True),
    Column("user", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("key", Key, nullable=False),
    Index(None, "user", "seq"),
    Index("ix_changes_erasures", "seq", sqlite_where=IS_ERASURE, postgresql_where=IS_ERASURE),
    sqlite_autoincrement=True,
)

_UNSENT = text("unsent")

feed = user_table(
    "feed",
    Column("type", Text, nullable=False),
    Column("at", Instant, nullable=False),
    # The id of the fact, or of the turn that raised the alert.
    Column("item", Text, nullable=False),
    Column("alert", Text),
    # The webhook has yet to get it.
    Column("unsent", Boolean, nullable=False, default=False),
    Index(None, "user", "key"),
    Index(None, "user", "item"),
    Index("ix_feed_unsent", "user", sqlite_where=_UNSENT, postgresql_where=_UNSENT),
)

jobs = user_table(
    "jobs",
    Column("step", Text, nullable=False),
    Column("session", Text, nullable=False),
    reference("turn", "turns", nullable=True),
    Column("attempts", Integer, nullable=False, default=0),
    Column("retry_at", Instant),
    Column("error", Text),
    # Last, so that reading the other columns does not walk through it.
    Column("audio", LargeBinary),
    Index(None, "user", "key"),
)

# What is left to do of erasures that have begun. A step may quote what it erases, and goes with it.
erasures = user_table("erasures", Column("step", Text, nullable=False), Index(None, "user", "key"))
