"""Keep the settings and connections that admins make in the console, and who made each change."""

import sqlalchemy as sa
from alembic import op

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    op.create_table(
        "console_settings",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("value", sa.JSON),
        sa.Column("file_value", sa.JSON),
        sa.Column("staff", sa.Text, nullable=False),
        sa.Column("changed_at", sa.DateTime, nullable=False),
    )
    op.create_table(
        "console_connections",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("variables", sa.JSON, nullable=False),
        sa.Column("destination", sa.Text, nullable=False),
        sa.Column("staff", sa.Text, nullable=False),
        sa.Column("changed_at", sa.DateTime, nullable=False),
    )
    op.create_table(
        "setting_changes",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("before", sa.JSON),
        sa.Column("after", sa.JSON),
        sa.Column("staff", sa.Text),
        sa.Column("changed_at", sa.DateTime, nullable=False),
        sqlite_autoincrement=True,
    )
