"""Orders in JSON, as plain rows: objects with the plain file's fields, or τ-bench's retail orders."""

import json
from collections.abc import Iterator
from decimal import Decimal
from functools import lru_cache
from typing import Any

from pydantic import BaseModel, ValidationError

from huoji.files import UnreadableFile, decode_text
from huoji.files.rows import Row, clean_cell
from huoji.files.tables import label
from huoji.integrations.order_files.entries import Entry, cells_of
from huoji.integrations.order_files.layouts import PLAIN, Layout, layout_of
from huoji.integrations.order_files.options import ImportOptions


def json_entries(data: bytes, options: ImportOptions) -> Iterator[Entry]:
    @lru_cache
    def plan(keys: tuple[str, ...]) -> tuple[Layout, dict[str, list[int]]]:
        header = [label(key) for key in keys]
        layout = layout_of(header, options) or PLAIN
        return layout, layout.columns(header, options)

    for number, record in enumerate(_json_records(data), 1):
        place = f"entry {number}"
        if not isinstance(record, dict):
            yield Entry(place, {}, fault="it is not an object with an order's fields")
        elif "payment_history" in record:
            yield from _tau_entries(place, record)
        else:
            layout, columns = plan(tuple(record))
            values = [_json_text(value) for value in record.values()]
            nested = [field for field, (column, *_) in columns.items() if values[column] is None]
            cells = cells_of(Row(number, [value or "" for value in values]), layout, columns)
            yield Entry(place, cells, layout.zone, f"{nested[0]} must be text or a number" if nested else "")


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
        yield Entry(place, {}, fault=f"{'.'.join(map(str, first['loc']))}: {first['msg']}")
        return
    except ArithmeticError:
        yield Entry(place, {}, fault="an amount is too large")
        return
    tracking = [number for fulfilment in order.fulfillments for number in fulfilment.tracking_id]
    rows = [
        {
            "customer_id": order.user_id,
            "status": order.status,
            "tracking_number": ";".join(tracking),
            **money,
        },
        *({"product": item.name} for item in order.items),
    ]
    for row in rows:
        fields = row | {"order_id": order.order_id}
        yield Entry(place, {field: text for field, value in fields.items() if (text := _json_text(value))})
