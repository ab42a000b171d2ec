"""The `[import]` section of huoji.toml."""

from collections.abc import Mapping
from typing import Annotated, Literal, Self, get_args

from pydantic import AfterValidator, BaseModel

from huoji.files.tables import label
from huoji.shop.orders.model import OrderStatus
from huoji.shop.phones import country_code

Field = Literal[
    "order_id",
    "customer_id",
    "customer_name",
    "phone",
    "email",
    "country",
    "product",
    "variant",
    "sku",
    "quantity",
    "unit_price",
    "line_price",
    "amount",
    "order_total",
    "postage",
    "refunded",
    "line_refunded",
    "currency",
    "status",
    "ordered_at",
    "shipped_at",
    "delivered_at",
    "courier",
    "tracking_number",
]
"""`amount` is one row's total, and adds up. `order_total` is the whole order's, and may be repeated."""

FileStatus = OrderStatus | Literal["unpaid"]
"""An unpaid order is pending, and nothing was paid for it whatever its amount."""

FIELDS: tuple[Field, ...] = get_args(Field)
FILE_STATUSES: tuple[FileStatus, ...] = ("unpaid", *get_args(OrderStatus))
IGNORED = "ignored"


def _country(name: str) -> str:
    if not (code := country_code(name)):
        raise ValueError("give a country's two letters, such as CN or US")
    return code


class ImportOptions(BaseModel, frozen=True, extra="forbid"):
    folder: str = "orders"
    """The watched folder, inside the shop's folder."""
    columns: dict[Field, str | tuple[str, ...]] = {}
    """The header or headers that hold each field, where they are not usual ones."""
    ignore: tuple[str, ...] = ()
    """Headers that are neither read nor warned of."""
    statuses: dict[str, FileStatus] = {}
    """What the file's own words for a status mean."""
    day_first: bool | None = None
    """Whether 01/02/2026 is in February. Needed only when no date in the file settles it."""
    country: Annotated[str, AfterValidator(_country)] | None = None
    """Of phone numbers without a country code, where the order names none."""

    def meanings(self) -> dict[str, str]:
        """The field, or `IGNORED`, of each header that the owner has named, by its label."""
        named: dict[str, str] = {
            label(header): field
            for field, headers in self.columns.items()
            for header in ([headers] if isinstance(headers, str) else headers)
        }
        return named | dict.fromkeys(map(label, self.ignore), IGNORED)

    def with_choices(self, columns: Mapping[str, str], statuses: Mapping[str, str]) -> Self:
        """With meanings of headers and status words laid over these. An empty one takes a meaning back."""
        meanings = self.meanings() | {label(header): meaning for header, meaning in columns.items()}
        by_meaning: dict[str, tuple[str, ...]] = {}
        for header, meaning in sorted(meanings.items()):
            by_meaning[meaning] = (*by_meaning.get(meaning, ()), header)
        words = {
            label(word): meaning for word, meaning in (*self.statuses.items(), *sorted(statuses.items()))
        }
        changes = {
            "columns": {field: by_meaning[field] for field in FIELDS if field in by_meaning},
            "ignore": by_meaning.get(IGNORED, ()),
            "statuses": {word: meaning for word, meaning in words.items() if meaning in FILE_STATUSES},
        }
        return self.model_copy(update=changes)
