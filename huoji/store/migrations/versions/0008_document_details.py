"""Keep each document's audience switch, its skipped rows, and the version of the readers that read it."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column("documents", sa.Column("staff_only", sa.Boolean(), nullable=True))
    op.add_column("documents", sa.Column("readers_version", sa.Text(), nullable=True))
    op.add_column("documents", sa.Column("skipped", sa.JSON(), nullable=True))
