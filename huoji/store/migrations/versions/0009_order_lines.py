"""Add postage, the time of shipping, other spellings of order numbers, and remembered import mappings."""

import re
import unicodedata

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"

BATCH_SIZE = 5000

versions = sa.table("order_versions", sa.column("id"), sa.column("order_key"), sa.column("parcels", sa.JSON))
wrong_proofs = sa.table("wrong_proofs", sa.column("order_key"))


def upgrade() -> None:
    op.add_column("order_versions", sa.Column("postage", sa.BigInteger(), nullable=True))
    op.add_column("order_versions", sa.Column("shipped_at", sa.DateTime(), nullable=True))
    op.create_table(
        "import_mappings",
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("word", sa.Text(), nullable=False),
        sa.Column("meaning", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("kind", "word", name=op.f("pk_import_mappings")),
    )
    aliases = op.create_table(
        "order_aliases",
        sa.Column("alias", sa.Text(), nullable=False),
        sa.Column("order_key", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("alias", "order_key", name=op.f("pk_order_aliases")),
    )
    connection = op.get_bind()
    found = {
        (alias, key)
        for key, parcels in connection.execute(sa.select(versions.c.order_key, versions.c.parcels))
        for alias in (_loose(key), *(_loose(parcel["tracking_number"]) for parcel in parcels))
        if alias and alias != key
    }
    rows = [{"alias": alias, "order_key": key} for alias, key in found]
    for start in range(0, len(rows), BATCH_SIZE):
        connection.execute(aliases.insert(), rows[start : start + BATCH_SIZE])

    # Wrong proofs are now counted for all spellings of a number together.
    for key in connection.scalars(sa.select(wrong_proofs.c.order_key).distinct()).all():
        connection.execute(
            wrong_proofs.update().where(wrong_proofs.c.order_key == key).values(order_key=_loose(key))
        )


def _loose(number: str) -> str:
    return re.sub(r"[\s#_‐‑‒–—―−\0-]", "", unicodedata.normalize("NFKC", number).upper())
