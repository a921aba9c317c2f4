"""Working contexts: their blocks, their revisions, and what each reply was given."""

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Float,
    ForeignKey,
    Index,
    Integer,
    Table,
    Text,
    UniqueConstraint,
)

from earmark.memory.store.tables.base import Instant, Key, metadata, reference, user_table

# Written once and shared by every revision that holds it. Only erasure changes one.
context_blocks = user_table(
    "context_blocks",
    Column("session", Text, nullable=False),
    # Counts from 1 in each conversation.
    Column("number", Integer, nullable=False),
    # Its address, which a corrected or trimmed block takes over from the one before.
    Column("id", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("origin", Text, nullable=False),
    Column("name", Text),
    Column("item", Text),
    Column("call", Text),
    Column("pinned", Boolean, nullable=False),
    # The turn that it shows. For a note, the newest turn that its writer could have read.
    reference("turn", "turns", nullable=True),
    Column("text", Text, nullable=False),
    UniqueConstraint("user", "session", "number"),
)

context_revisions = user_table(
    "context_revisions",
    Column("session", Text, nullable=False),
    Column("number", Integer, nullable=False),
    Column("author", Text, nullable=False),
    Column("reason", Text, nullable=False),
    Column("at", Instant, nullable=False),
    Column("budget", Integer, nullable=False),
    # The newest turn that has been added, whether or not it is still there.
    reference("last_turn", "turns", nullable=True),
    Column("next_id", Integer, nullable=False),
    # Block numbers in order. The budget bounds the list, so history grows linearly.
    Column("blocks", JSON, nullable=False),
    UniqueConstraint("user", "session", "number"),
)

# The part of a prompt that rarely changes, stored once for all the replies that had it.
reply_preambles = user_table(
    "reply_preambles",
    Column("session", Text, nullable=False),
    Column("instructions", Text, nullable=False),
    Column("rules", Text, nullable=False),
    Column("tools", JSON, nullable=False),
    Index(None, "user", "session"),
)

reply_prompts = user_table(
    "reply_prompts",
    Column("id", Text, nullable=False),
    Column("session", Text, nullable=False),
    Column("at", Instant, nullable=False),
    Column("writer", Text, nullable=False),
    reference("preamble", "reply_preambles", nullable=True),
    Column("revision", Integer),
    Column("asked", Text),
    # The id of the turn that `asked` came from.
    Column("asking_turn", Text),
    Column("audio_s", Float),
    Column("memory", Text, nullable=False),
    Column("memory_ids", JSON, nullable=False),
    # For each line of `memory`, the ids of the turns that it came from.
    Column("line_turns", JSON, nullable=False),
    # So many lines at the start of `memory` are the profile, and so many then earlier turns.
    Column("profile_lines", Integer),
    Column("exchange_lines", Integer),
    UniqueConstraint("user", "id"),
    Index(None, "user", "session", "key"),
)

# The memory tools that a model called on its way to a reply.
reply_lookups = user_table(
    "reply_lookups",
    reference("prompt", "reply_prompts"),
    Column("round", Integer, nullable=False),
    Column("call", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("arguments", Text, nullable=False),
    Column("result", Text, nullable=False),
    Index(None, "user"),
)

# A prompt's `asking_turn` and `line_turns` again, to lead erasure from a turn to its prompts.
prompt_sources = Table(
    "prompt_sources",
    metadata,
    Column("prompt", Key, ForeignKey("reply_prompts.key", ondelete="CASCADE"), primary_key=True),
    Column("turn_id", Text, primary_key=True, index=True),
    sqlite_with_rowid=False,
)
