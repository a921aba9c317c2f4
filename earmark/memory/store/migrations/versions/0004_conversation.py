"""Kinds of things, pinned facts, metadata, the change feed, reply settings and look-ups."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

_KEY = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.add_column("users", sa.Column("instructions", sa.Text()))
    op.add_column("users", sa.Column("voice", sa.Text()))
    op.add_column("users", sa.Column("speed", sa.Float()))
    op.add_column("turns", sa.Column("metadata", sa.JSON(none_as_null=True)))
    op.add_column(
        "facts", sa.Column("pinned", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    op.add_column("facts", sa.Column("metadata", sa.JSON(none_as_null=True)))
    op.add_column("links", sa.Column("member_of", sa.Text()))
    op.add_column("links", sa.Column("holds", sa.Boolean()))
    op.add_column("links", sa.Column("holder", sa.Text()))
    op.add_column("reply_prompts", sa.Column("profile_lines", sa.Integer()))
    op.add_column("reply_prompts", sa.Column("exchange_lines", sa.Integer()))
    _user_table(
        "reply_lookups",
        sa.Column("prompt", _KEY, nullable=False),
        sa.Column("round", sa.Integer(), nullable=False),
        sa.Column("call", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("arguments", sa.Text(), nullable=False),
        sa.Column("result", sa.Text(), nullable=False),
        _reference("reply_lookups", "prompt", "reply_prompts.key"),
    )
    op.create_index("ix_reply_lookups_prompt", "reply_lookups", ["prompt"])
    op.create_index("ix_reply_lookups_user", "reply_lookups", ["user"])
    _user_table(
        "feed",
        sa.Column("type", sa.Text(), nullable=False),
        sa.Column("at", sa.BigInteger(), nullable=False),
        sa.Column("item", sa.Text(), nullable=False),
        sa.Column("alert", sa.Text()),
        sa.Column("unsent", sa.Boolean(), nullable=False),
    )
    op.create_index("ix_feed_user_key", "feed", ["user", "key"])
    op.create_index("ix_feed_user_item", "feed", ["user", "item"])
    unsent = sa.text("unsent")
    op.create_index(
        "ix_feed_unsent", "feed", ["user"], sqlite_where=unsent, postgresql_where=unsent
    )
    op.execute(
        'INSERT INTO feed ("user", type, at, item, unsent) '
        'SELECT "user", type, at, id, false FROM ('
        "SELECT \"user\", 'added' AS type, said_at AS at, id, key FROM facts UNION ALL "
        "SELECT \"user\", 'superseded', valid_until, id, key FROM facts "
        "WHERE valid_until IS NOT NULL) AS past ORDER BY at, key, type"
    )


def _user_table(name: str, *items: sa.schema.SchemaItem) -> None:
    op.create_table(
        name,
        sa.Column("key", _KEY, nullable=False),
        sa.Column("user", sa.Text(), nullable=False),
        *items,
        _reference(name, "user", "users.id"),
        sa.PrimaryKeyConstraint("key", name=f"pk_{name}"),
        sqlite_autoincrement=True,
    )


def _reference(table: str, column: str, target: str) -> sa.ForeignKeyConstraint:
    name = f"fk_{table}_{column}"
    return sa.ForeignKeyConstraint([column], [target], name=name, ondelete="CASCADE")
