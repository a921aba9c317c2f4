"""How surely, and in which language, a turn was heard, and the settings that help hearing."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("users", sa.Column("vocabulary", sa.JSON(none_as_null=True)))
    op.add_column("users", sa.Column("eagerness", sa.Text()))
    op.add_column("turns", sa.Column("language", sa.Text()))
    op.add_column("turns", sa.Column("confidence", sa.Float()))
    op.add_column(
        "turns", sa.Column("doubtful", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    op.add_column("turns", sa.Column("live_text", sa.Text()))
    misheard = sa.text("live_text IS NOT NULL")
    op.create_index(
        "ix_turns_misheard", "turns", ["user"], sqlite_where=misheard, postgresql_where=misheard
    )
