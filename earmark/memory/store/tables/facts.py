"""Facts, the words they came from, and their earlier wordings."""

from sqlalchemy import JSON, Boolean, Column, Date, Index, Integer, Text, UniqueConstraint, false

from earmark.memory.store.tables.base import Instant, reference, user_table

facts = user_table(
    "facts",
    Column("id", Text, nullable=False),
    Column("speaker", Text, nullable=False),
    Column("text", Text, nullable=False),
    # The turn that the text came from. Confirmations are in `fact_sources`.
    reference("turn", "turns"),
    Column("said_at", Instant, nullable=False),
    Column("utc_offset_s", Integer, nullable=False),
    # When it was last said, which decides whether another statement is older or newer.
    Column("affirmed_at", Instant, nullable=False),
    Column("event_date", Date),
    Column("status", Text, nullable=False),
    Column("valid_until", Instant),
    # The id of the fact that closed it, and how: UPDATE or DELETE.
    Column("superseded_by", Text),
    Column("closed_how", Text),
    # local, model, edit or application.
    Column("written_by", Text, nullable=False),
    # What the text asserts, in the form that updates compare.
    Column("claim", JSON, nullable=False),
    Column("pinned", Boolean, nullable=False, default=False, server_default=false()),
    Column("metadata", JSON(none_as_null=True)),
    UniqueConstraint("user", "id"),
    Index(None, "user", "status", "said_at", "key"),
    Index(None, "user", "superseded_by"),
)

fact_sources = user_table(
    "fact_sources",
    reference("fact", "facts"),
    reference("turn", "turns"),
    # said: the speaker stated it. echoed: a reply repeated it. corrected: either, before an edit.
    # begun: its sentence started in this turn, and ended in the fact's own.
    Column("relation", Text, nullable=False),
    # [start, end] pairs in the turn's text.
    Column("spans", JSON, nullable=False),
    Index(None, "user"),
)

fact_revisions = user_table(
    "fact_revisions",
    reference("fact", "facts"),
    Column("text", Text, nullable=False),
    Column("event_date", Date),
    Column("written_by", Text, nullable=False),
    Column("claim", JSON, nullable=False),
    Column("replaced_at", Instant, nullable=False),
    Index(None, "user"),
)

# How a new fact finds its neighbours: by a word or an attribute that they share.
fact_cues = user_table(
    "fact_cues",
    reference("fact", "facts"),
    Column("cue", Text, nullable=False),
    Index(None, "user", "cue", "fact"),
)
