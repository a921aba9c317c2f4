"""Entities, schemas, what each memory is linked to, and the log that emergence reads."""

from sqlalchemy import JSON, Boolean, Column, Index, Text

from earmark.memory.store.tables.base import reference, user_table

# One row for each way of referring to something. Rows that mean one person are joined only in
# process, from the links that say so, and so come apart again when such a link is erased.
entities = user_table(
    "entities",
    # name, role or thing.
    Column("form", Text, nullable=False),
    # What the spellings share: a name's sound, a role's stored form, a thing's stems.
    Column("term", Text, nullable=False),
    # Whose, for a role.
    Column("speaker", Text),
    Index(None, "user", "term"),
)

schemas = user_table(
    "schemas",
    # preset, emerged or rejected.
    Column("origin", Text, nullable=False),
    # Null for a schema that is named after its members.
    Column("name", Text),
    Index(None, "user"),
)

schema_members = user_table(
    "schema_members",
    reference("schema", "schemas"),
    reference("entity", "entities"),
    Index(None, "user"),
)

# A row ties an episode, or with `fact` a fact from that turn, to one entity or to one schema.
links = user_table(
    "links",
    reference("turn", "turns"),
    reference("fact", "facts", nullable=True),
    reference("entity", "entities", nullable=True),
    reference("schema", "schemas", nullable=True),
    # The entity as it was said, and person, animal, place, organisation or concept.
    Column("text", Text),
    Column("kind", Text),
    # In "my sister Maya" the entity is Maya, and these say that she is this speaker's sister.
    Column("role", Text),
    Column("speaker", Text),
    # In "Mum stopped the warfarin": medicine, false and "mother". No holder means the speaker.
    Column("member_of", Text),
    Column("holds", Boolean),
    Column("holder", Text),
    Index(None, "user", "key"),
)

# The entities that each query activated, until its conversation closes. Never the query's words.
activations = user_table(
    "activations",
    Column("session", Text, nullable=False),
    Column("entities", JSON, nullable=False),
    Index(None, "user", "session"),
)
