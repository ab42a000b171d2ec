"""What reading an order file gives: its orders, how it was understood, and what the owner should check."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from huoji.files import UnreadableFile
from huoji.integrations.order_files.options import FileStatus
from huoji.shop.orders.model import Order

MAX_NAMED = 20

CaveatKind = Literal[
    "unread_columns",
    "unreadable_values",
    "no_proof",
    "counted_once",
    "paid_from_prices",
    "postage_added",
    "refund_unclear",
    "no_line_amounts",
    "other_customer",
    "other_currency",
]
_CAVEATS: dict[CaveatKind, str] = {
    "unread_columns": "These columns look like money, a refund, a currency or a contact, and were not read: "
    "{names}. If one matters, name it under [import.columns] in huoji.toml.",
    "unreadable_values": "Some values in these columns could not be read, and were left out: {names}.",
    "no_proof": "No order in the file has a whole phone number or an e-mail address, "
    "so no buyer can prove an order with it.",
    "counted_once": "The rows of these orders repeat one amount, which was counted once: {names}. "
    "If it is each row's own, name its column as amount under [import.columns] in huoji.toml.",
    "paid_from_prices": "No column says what was paid, so a new order's total is price times quantity.",
    "postage_added": "No column has the order's total, so the postage was added to the rows' amounts.",
    "refund_unclear": "These orders have a refund under way, or one of no stated amount, which is not "
    "counted as given back: {names}.",
    "no_line_amounts": "What was paid for each item of these orders is unknown, "
    "so staff set the sum of a refund for some of them: {names}.",
    "other_customer": "These orders had another customer before: {names}.",
    "other_currency": "These orders had another currency before: {names}.",
}
_OTHER_KINDS = {
    "refunds": "a report of refunds",
    "products": "a list of products, which `huoji products import` reads",
    "questions": "a list of questions and answers, which belongs in knowledge/",
    "customers": "a list of customers",
    "statement": "a statement of payments",
    "document": "a document or a picture",
}


class Caveat(NamedTuple):
    """Something that the owner should check, and that does not stop an import."""

    kind: CaveatKind
    names: Sequence[str] = ()
    """The columns or the orders that it concerns."""

    @property
    def listed(self) -> str:
        shown = self.names if self.kind == "unread_columns" else self.names[:MAX_NAMED]
        more = f" … (+{len(self.names) - len(shown):,})" if len(shown) < len(self.names) else ""
        return ", ".join(shown) + more

    def __str__(self) -> str:
        return _CAVEATS[self.kind].format(names=self.listed)


@dataclass
class Column:
    title: str
    field: str = ""
    """What it was read as: a key of `vocabulary.HEADERS`, `IGNORED`, or nothing."""
    example: str = ""
    """Its first value other than zero."""
    is_needless: bool = False


class LastCell(NamedTuple):
    """The end of a text file that has no final line break, and so may have been cut off."""

    place: str
    order_id: str
    field: str
    text: str


@dataclass
class Export:
    orders: list[Order] = field(default_factory=list)
    """Each one's `model_fields_set` is what the file says of it. The rest are defaults."""
    columns: dict[str, Column] = field(default_factory=dict)
    """By label."""
    statuses: dict[str, FileStatus | None] = field(default_factory=dict)
    """Each status as written, and what it was taken for."""
    caveats: list[Caveat] = field(default_factory=list)
    last_cell: LastCell | None = None
    problem: UnreadableFile | None = None
    """Why there are no orders."""


class BadRows(UnreadableFile):
    def __init__(self, problems: Sequence[str], total: int) -> None:
        self.problems = tuple(problems)
        """The first ones, each with its line and cause."""
        self.total = total
        more = [f"and {total - len(problems):,} more"] if total > len(problems) else []
        heading = f"it has {total:,} bad row{'s' if total > 1 else ''}, so nothing was imported"
        super().__init__("\n  ".join([heading, *problems, *more]))


class MissingColumns(UnreadableFile):
    def __init__(self, fields: Sequence[str]) -> None:
        self.fields = tuple(fields)
        super().__init__(
            f"it has no column for {', '.join(fields)}: name your own headers under [import.columns] in "
            "huoji.toml, or on the console's import page"
        )


class OtherKind(UnreadableFile):
    def __init__(self, kind: str) -> None:
        self.kind = kind
        super().__init__(f"it is not an order export: it looks like {_OTHER_KINDS[kind]}")


class CutOff(UnreadableFile):
    def __init__(self, place: str) -> None:
        super().__init__(
            f"it seems to be cut off in the middle of its last row ({place}), so nothing was imported: "
            "export it again. If it is whole, fill up that row and end it with a line break"
        )
