"""The right brain's evidence, and what Earmark has already brought up unasked."""

from sqlalchemy import Column, Float, ForeignKey, Index, Text, UniqueConstraint

from earmark.memory.store.tables.base import Key, reference, user_table

# Persona nodes are groups of these rows, so none can outlive its evidence. Who felt it, and when,
# is the turn's to say. Rows exist only while the user allows emotion to be inferred.
feelings = user_table(
    "feelings",
    Column("id", Text, nullable=False),
    reference("turn", "turns"),
    # The earlier turn that named the target, if this one said only "it" or "she".
    reference("antecedent", "turns", nullable=True),
    Column("emotion", Text, nullable=False),
    Column("valence", Float, nullable=False),
    Column("confidence", Float, nullable=False),
    Column("target", Text),
    # Of "the meeting with Bob", the meeting, and Bob.
    Column("entity", Key, ForeignKey("entities.key", ondelete="SET NULL"), index=True),
    Column("companion", Key, ForeignKey("entities.key", ondelete="SET NULL"), index=True),
    Column("cause", Text),
    Column("quote", Text, nullable=False),
    # The wording of the trait that consolidation found this to be evidence of.
    Column("trait", Text),
    Index(None, "user", "key"),
)

# Each row is one event or one feeling that an opening reply has mentioned.
briefed = user_table(
    "briefed",
    reference("fact", "facts", nullable=True),
    reference("feeling", "feelings", nullable=True),
    # before or after the event, mood, recap, or due.
    Column("occasion", Text, nullable=False),
    UniqueConstraint("fact", "occasion"),
    Index(None, "user"),
)
