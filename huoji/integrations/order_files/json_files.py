"""Orders in JSON, as plain rows: objects with the plain file's fields, or τ-bench's retail orders."""

import json
from collections.abc import Iterator, Mapping
from decimal import Decimal
from functools import lru_cache
from typing import Any

from pydantic import BaseModel, ValidationError

from huoji.files import UnreadableFile, decode_text
from huoji.files.rows import Row, clean_cell
from huoji.files.tables import label
from huoji.integrations.order_files.columns import PAID, Cells, Columns
from huoji.integrations.order_files.entries import Entry, Survey
from huoji.integrations.order_files.export import Export, MissingColumns, OtherKind

_TAU_COLUMNS = Columns(("orderid", "userid", "status", "ordertotal", "refunded", "trackingnumber"), {})
_ITEM_FIELDS = {"product", "variant", "sku", "quantity", "unit_price", "line_price"}


def json_entries(data: bytes, meanings: Mapping[str, str], export: Export) -> Iterator[Entry]:
    @lru_cache
    def plan(keys: tuple[str, ...]) -> tuple[Columns, Survey]:
        columns = Columns([label(key) for key in keys], meanings)
        return columns, Survey(export, keys, columns, meanings)

    for number, record in enumerate(_json_records(data), 1):
        place = f"entry {number}"
        if not isinstance(record, dict):
            yield Entry(place, {}, _TAU_COLUMNS, "it is not an object with an order's fields")
        elif "payment_history" in record:
            yield from _tau_entries(place, record)
        else:
            columns, survey = plan(tuple(record))
            values = [_json_text(value) for value in record.values()]
            row = Row(number, [value or "" for value in values])
            survey.see(row)
            if number == 1 and len(columns.missing) > 1:
                raise OtherKind(kind) if (kind := columns.other_kind) else MissingColumns(columns.missing)
            needed = (field for field in ("order_id", "status", *PAID) if field in columns.fields)
            nested = next((field for field in needed if values[columns.fields[field][0]] is None), None)
            cells = columns.cells(row)
            yield Entry(place, cells, columns, f"{nested} must be text or a number" if nested else "")
            if "product" not in cells:
                for item in _nested_items(record, with_amounts="amount" not in cells):
                    yield Entry(place, item | {"order_id": cells.get("order_id", "")}, columns)


def _nested_items(record: dict[str, Any], with_amounts: bool) -> Iterator[Cells]:
    items = record.get("items")
    for item in items if isinstance(items, list) else ():
        if isinstance(item, dict):
            columns = _item_columns(tuple(item))
            cells = columns.cells(Row(0, [_json_text(value) or "" for value in item.values()]))
            if "amount" in cells:
                cells["line_price"] = cells.pop("amount")
            wanted = _ITEM_FIELDS if with_amounts else _ITEM_FIELDS - {"line_price", "unit_price"}
            yield {field: text for field, text in cells.items() if field in wanted}


@lru_cache
def _item_columns(keys: tuple[str, ...]) -> Columns:
    return Columns([label(key) for key in keys], {"name": "product"})


def _json_records(data: bytes) -> list[Any]:
    try:
        # Numbers stay as they were written, so that no float rounds an amount or an order number.
        document = json.loads(decode_text(data), parse_float=str, parse_int=str)
    except json.JSONDecodeError as error:
        raise UnreadableFile(f"line {error.lineno}: not valid JSON ({error.msg})") from error
    except RecursionError as error:
        raise UnreadableFile("it is nested too deeply") from error
    if isinstance(document, dict):
        document = document.get("orders", document)
    if isinstance(document, dict):
        is_keyed = all(isinstance(value, dict) for value in document.values())
        return list(document.values()) if is_keyed else [document]
    if not isinstance(document, list):
        raise UnreadableFile("it must hold a list of orders")
    return document


def _json_text(value: object) -> str | None:
    if isinstance(value, str):
        return clean_cell(value.replace("\0", "").encode(errors="replace").decode())
    return "" if value is None else None


class _TauItem(BaseModel):
    name: str
    item_id: str = ""
    price: str = ""
    options: dict[str, str] = {}


class _TauFulfilment(BaseModel):
    tracking_id: list[str] = []


class _TauPayment(BaseModel):
    transaction_type: str
    amount: Decimal


class _TauOrder(BaseModel):
    order_id: str
    user_id: str
    status: str
    items: list[_TauItem]
    fulfillments: list[_TauFulfilment] = []
    payment_history: list[_TauPayment]

    def total(self, kind: str) -> str:
        return str(
            sum(entry.amount for entry in self.payment_history if label(entry.transaction_type) == kind)
        )


def _tau_entries(place: str, record: dict[str, Any]) -> Iterator[Entry]:
    """An order of τ-bench's retail data, whose shop is American."""
    try:
        order = _TauOrder.model_validate(record)
        money = {"order_total": order.total("payment"), "refunded": order.total("refund"), "currency": "USD"}
    except ValidationError as error:
        first = error.errors()[0]
        yield Entry(place, {}, _TAU_COLUMNS, f"{'.'.join(map(str, first['loc']))}: {first['msg']}")
        return
    except ArithmeticError:
        yield Entry(place, {}, _TAU_COLUMNS, "an amount is too large")
        return
    tracking = [number for fulfilment in order.fulfillments for number in fulfilment.tracking_id]
    rows = [
        {
            "customer_id": order.user_id,
            "status": order.status,
            "tracking_number": ";".join(tracking),
            **money,
        },
        *(
            {
                "product": item.name,
                "variant": " / ".join(item.options.values()),
                "sku": item.item_id,
                "unit_price": item.price,
            }
            for item in order.items
        ),
    ]
    for row in rows:
        fields = row | {"order_id": order.order_id}
        cells = {field: text for field, value in fields.items() if (text := _json_text(value))}
        yield Entry(place, cells, _TAU_COLUMNS)
