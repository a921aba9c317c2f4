"""Links from prompts to the turns they were drawn from, and the steps of unfinished erasures."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

KEY = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
_PROMPTS_AT_ONCE = 1000


def upgrade() -> None:
    op.create_table(
        "erasures",
        sa.Column("key", KEY, nullable=False),
        sa.Column("user", sa.Text(), nullable=False),
        sa.Column("step", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["user"], ["users.id"], name=op.f("fk_erasures_user"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("key", name=op.f("pk_erasures")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_erasures_user_key"), "erasures", ["user", "key"])
    sources = op.create_table(
        "prompt_sources",
        sa.Column("prompt", KEY, nullable=False),
        sa.Column("turn_id", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["prompt"],
            ["reply_prompts.key"],
            name=op.f("fk_prompt_sources_prompt"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("prompt", "turn_id", name=op.f("pk_prompt_sources")),
        sqlite_with_rowid=False,
    )
    _link_prompts(sources)
    op.create_index(op.f("ix_prompt_sources_turn_id"), "prompt_sources", ["turn_id"])


def _link_prompts(sources: sa.Table) -> None:
    prompts = sa.table(
        "reply_prompts",
        sa.column("key", KEY),
        sa.column("asking_turn"),
        sa.column("line_turns", sa.JSON()),
    )
    last = 0
    some = sa.select(prompts).order_by(prompts.c.key).limit(_PROMPTS_AT_ONCE)
    while rows := op.get_bind().execute(some.where(prompts.c.key > last)).all():
        links = [
            {"prompt": key, "turn_id": id}
            for key, asking, lines in rows
            for id in {asking, *(id for line in lines for id in line)} - {None}
        ]
        op.bulk_insert(sources, links)
        last = rows[-1].key
