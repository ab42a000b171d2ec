"""Index what customers and staff wrote, for the console's search. The running bot fills the index."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"

_SQLITE = (
    """CREATE VIRTUAL TABLE search_index USING fts5(
        terms, content=search_terms, content_rowid=line_id, tokenize=ascii, detail=none, columnsize=0
    )""",
    """CREATE TRIGGER search_terms_added AFTER INSERT ON search_terms BEGIN
        INSERT INTO search_index (rowid, terms) VALUES (NEW.line_id, NEW.terms);
    END""",
    """CREATE TRIGGER search_terms_deleted AFTER DELETE ON search_terms BEGIN
        INSERT INTO search_index (search_index, rowid, terms) VALUES ('delete', OLD.line_id, OLD.terms);
    END""",
)
_POSTGRESQL = (
    "CREATE INDEX search_index ON search_terms USING gin ((string_to_array(terms, ' ')::integer[]))",
)


def upgrade() -> None:
    op.create_table(
        "search_terms",
        sa.Column(
            "line_id",
            sa.BigInteger().with_variant(sa.Integer, "sqlite"),
            sa.ForeignKey("transcript.id", ondelete="CASCADE"),
            primary_key=True,
            autoincrement=False,
        ),
        sa.Column("terms", sa.Text, nullable=False),
    )
    for statement in _SQLITE if op.get_bind().dialect.name == "sqlite" else _POSTGRESQL:
        op.execute(statement)
