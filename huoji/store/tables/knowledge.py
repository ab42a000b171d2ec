"""The shop's documents, what was made of them, and the questions that they did not answer."""

from sqlalchemy import JSON, Boolean, Column, Date, Integer, LargeBinary, Table, Text

from huoji.store.tables.base import Moment, RowId, Words, metadata

knowledge_state = Table(
    "knowledge_state",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    # Keeps the shops that share a Qdrant server apart.
    Column("identity", Text, nullable=False),
    # Changes with every change to a document, so that a process need poll only this.
    Column("revision", Text, nullable=False),
)

documents = Table(
    "documents",
    metadata,
    Column("name", Text, primary_key=True),
    # Null once deleted in the console: the row stays, so that the folder's file is not read again.
    Column("digest", Text),
    # What the folder's file held when it was last read; null if there is no such file.
    Column("folder_digest", Text),
    Column("edition", Text, nullable=False),
    Column("title", Words, nullable=False),
    Column("internal", Boolean, nullable=False),
    Column("starts", Date),
    Column("expires", Date),
    Column("problem", Words),
    Column("passage_count", Integer, nullable=False),
    Column("wants_phrasings", Boolean, nullable=False),
    Column("updated_at", Moment, nullable=False),
    Column("data", LargeBinary, nullable=False),
    # The console's audience switch. Null where the file's own markers decide `internal`.
    Column("staff_only", Boolean),
    Column("readers_version", Text),
    Column("skipped", JSON),
)

# Rows are written ahead of time, and count from the moment that a document names their edition.
passages = Table(
    "passages",
    metadata,
    Column("edition", Text, primary_key=True),
    Column("position", Integer, primary_key=True, autoincrement=False),
    Column("key", Text, nullable=False, index=True),
    Column("staged_at", Moment, nullable=False),
    Column("content", JSON, nullable=False),
)

# A cache of each passage's vectors and terms. `maker` names the encoder or vocabulary that they came from.
passage_features = Table(
    "passage_features",
    metadata,
    Column("key", Text, primary_key=True),
    Column("maker", Text, primary_key=True),
    Column("made_at", Moment, nullable=False),
    Column("value", LargeBinary, nullable=False),
)

# The passage that the owner chose for a standard question.
standard_answers = Table(
    "standard_answers",
    metadata,
    Column("question", Text, primary_key=True),
    # Null when the owner wants no answer given.
    Column("document", Text),
    Column("label", Text, nullable=False),
    Column("passage_key", Text, nullable=False),
)

open_questions = Table(
    "open_questions",
    metadata,
    Column("id", RowId, primary_key=True),
    Column("conversation", Text, nullable=False, index=True),
    Column("text", Words, nullable=False),
    Column("reason", Text, nullable=False),
    Column("asked_at", Moment, nullable=False),
    sqlite_autoincrement=True,
)
