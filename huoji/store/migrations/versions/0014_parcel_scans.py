"""Keep each parcel's latest scan."""

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    op.create_table(
        "parcel_scans",
        sa.Column("parcel", sa.Text, primary_key=True),
        sa.Column("asked_at", sa.DateTime(), nullable=False),
        sa.Column("state", sa.Text),
        sa.Column("scanned_at", sa.DateTime()),
        sa.Column("text", sa.Text, nullable=False),
    )
