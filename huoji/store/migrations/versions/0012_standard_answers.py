"""Keep the passage that the owner chose for each standard question."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.create_table(
        "standard_answers",
        sa.Column("question", sa.Text, primary_key=True),
        sa.Column("document", sa.Text),
        sa.Column("label", sa.Text, nullable=False),
        sa.Column("passage_key", sa.Text, nullable=False),
    )
