"""From a model's SQL to one SELECT that can name nothing but the views.

What runs is written afresh from the parsed tree, with `PREFIX` on every name. So quoting, qualifying or
shadowing a name leads nowhere: no real table, column or function has such a name.
"""

import re
from collections.abc import Collection

import sqlglot
from sqlglot import exp
from sqlglot.errors import ErrorLevel, SqlglotError

from huoji.staff.assistant.repository.readonly import QueryFailed
from huoji.staff.assistant.repository.views import PREFIX

MAX_LENGTH = 3000

# Nothing here joins or repeats text, so no value can outgrow what is stored.
_ALLOWED = frozenset(
    getattr(exp, name)
    for kinds in (
        "Select Union Intersect Except Subquery With CTE From Join Where Group Having Order Ordered Limit",
        "Offset Distinct Table TableAlias Column Identifier Alias Star Literal Null Boolean Paren Tuple Var",
        "And Or Not EQ NEQ GT GTE LT LTE Is In Between Like ILike Exists Case If Add Sub Mul Div Mod Neg",
        "Cast DataType DataTypeParam Interval Filter Window WindowSpec RowNumber Rank DenseRank Lag Lead",
        "Count Sum Avg Min Max Abs Round Coalesce Nullif Lower Upper Length Substring Trim",
        "Date Extract TimestampTrunc TimeToStr TsOrDsToTimestamp",
    )
    for name in kinds.split()
)
_SQLITE_FUNCTIONS = frozenset({"julianday", "datetime", "strftime"})
_TYPES = frozenset(
    exp.DataType.Type[name]
    for name in ("INT", "BIGINT", "DECIMAL", "FLOAT", "DOUBLE", "TEXT", "VARCHAR", "DATE", "TIMESTAMP")
)


class Forbidden(QueryFailed):
    """A query that was refused before it reached the database."""


def confine(sql: str, dialect: str, views: Collection[str]) -> str:
    """Raises `Forbidden`."""
    if len(sql) > MAX_LENGTH:
        raise Forbidden(f"it is longer than {MAX_LENGTH} characters")
    try:
        query = _checked(sql, dialect, views)
        for name in query.find_all(exp.Identifier):
            name.set("this", PREFIX + re.sub(r"\W", "_", name.name.lower()))
            name.set("quoted", False)
        confined = query.sql(dialect, comments=False, unsupported_level=ErrorLevel.RAISE)
        # Should a literal escape its quotes in the writing, the text that runs is caught here.
        again = _checked(confined, dialect, [PREFIX + view for view in views])
    except (SqlglotError, RecursionError) as error:
        raise Forbidden("it is not valid SQL") from error
    if not all(name.name.startswith(PREFIX) for name in again.find_all(exp.Identifier)):
        raise Forbidden("it is not valid SQL")
    return confined


def _checked(sql: str, dialect: str, views: Collection[str]) -> exp.Query:
    statements = [
        each for each in sqlglot.parse(sql, dialect) if each and not isinstance(each, exp.Semicolon)
    ]
    if len(statements) != 1 or not isinstance(query := statements[0], exp.Query):
        raise Forbidden("only one SELECT is allowed")
    for node in query.walk():
        if not _is_allowed(node):
            raise Forbidden(f"{node.sql(dialect, comments=False)[:60] or node.key} is not allowed")
    readable = {*views, *(own.alias.lower() for own in query.find_all(exp.CTE))}
    for table in query.find_all(exp.Table):
        if len(table.parts) != 1 or table.name.lower() not in readable:
            raise Forbidden(f"{exp.table_name(table)[:60]} is not one of the views")
    return query


def _is_allowed(node: exp.Expr) -> bool:
    match node:
        case exp.Anonymous():
            return node.name.lower() in _SQLITE_FUNCTIONS
        case exp.DataType() if node.this not in _TYPES:
            return False
        case exp.Var() if not node.name.isalpha():
            return False
        case exp.Literal() if node.name.lower() in ("now", "localtime"):
            return False  # The database's clock is not the shop's.
        case exp.With() if node.recursive:
            return False
        case exp.Column() if node.is_star or _names_a_row(node):
            return node.is_star and isinstance(node.parent, exp.Select)
    return type(node) in _ALLOWED


def _names_a_row(column: exp.Column) -> bool:
    """PostgreSQL reads a table's alias as its whole row, and rows within rows grow without bound."""
    own = {each.alias.lower() for each in column.root().find_all(exp.Subquery, exp.CTE, exp.Table)}
    return not column.table and column.name.lower() in own
