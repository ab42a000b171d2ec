"""The lines of an order that an export keeps in one row: listed in a cell, or in numbered columns."""

import re
from collections.abc import Mapping

from huoji.files.rows import Row

NUMBERED_ITEM = re.compile(r"(?:lineitem|productitem)(?P<number>\d+)(?P<part>name|sku|quantity|total)?")
_PARTS = {"name": "product", "sku": "sku", "quantity": "quantity", "total": "line_price"}
_MAX_LIST_LENGTH = 5000
_SEPARATORS = (r"[;；\n]", r",\s*(?=\d+\s?×)", r"[，、+]|,")
_COUNTED = (
    re.compile(r"(?P<quantity>\d{1,4})\s?(?:×|x )\s*(?P<product>\D.*)"),
    re.compile(r"(?P<product>.*?(?:\D\s?[×*]|\s[×*xX]|[^\x00-\x7f][xX]))\s?(?P<quantity>\d{1,4})"),
)
_BRACKETED = re.compile(r"(?P<product>.+)[(（](?:数量[:：])?(?P<quantity>\d{1,4})件?[)）]")


def numbered_items(row: Row, columns: Mapping[int, re.Match[str]]) -> list[dict[str, str]]:
    """From `Product Item 1 Name` and the like, or from `line_item_1` with `name:Hat|quantity:2|total:9`."""
    items: dict[str, dict[str, str]] = {}
    for index, header in columns.items():
        if not (text := row.cell(index)):
            continue
        pairs = (
            [(header["part"], ":", text)] if header["part"] else [p.partition(":") for p in text.split("|")]
        )
        found = {_PARTS[key]: value.strip() for key, _, value in pairs if key in _PARTS and value.strip()}
        items.setdefault(header["number"], {}).update(found or {"product": text})
    return list(items.values())


def listed_items(cells: Mapping[str, str]) -> list[tuple[str, int]] | None:
    """The names and quantities in a cell such as `杯子×2；碟子×1`. None where it is one product's name."""
    is_list = "product" not in cells
    text = cells.get("product") or cells.get("products", "")
    if not text or len(text) > _MAX_LIST_LENGTH:
        return None
    kinds = cells.get("kinds", "")
    if not is_list and not kinds and not re.search(r"[×*xX]\s?\d|\d\s?[×x]", text):
        return None
    for separator in _SEPARATORS:
        parts = [part.strip() for part in re.split(separator, text) if part.strip()]
        counted = [found for part in parts if (found := _counted(part, is_list))]
        if len(parts) > 1 and len(counted) == len(parts):
            return counted
        if len(parts) > 1 and str(len(parts)) == kinds == cells.get("units"):
            return [(part, 1) for part in parts]
    alone = _counted(text.rstrip(";；"), is_list) if cells.keys().isdisjoint(("quantity", "units")) else None
    return [alone] if alone else None


def _counted(text: str, is_list: bool) -> tuple[str, int] | None:
    for pattern in (*_COUNTED, _BRACKETED) if is_list else _COUNTED:
        if match := pattern.fullmatch(text):
            name = match["product"][:-1] if pattern is _COUNTED[1] else match["product"]
            return name.strip(), int(match["quantity"])
    return None
