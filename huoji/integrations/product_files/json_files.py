"""Products in JSON: flat objects with a sheet's headers as keys, or objects that hold their variants."""

import json
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

from huoji.files import UnreadableFile, decode_text
from huoji.files.rows import Row, clean_cell
from huoji.integrations.product_files.columns import Columns, columns_of
from huoji.integrations.product_files.entries import Entry, entry_of
from huoji.integrations.product_files.privacy import is_private
from huoji.shop.products.options import ProductOptions

_NESTED = ("variants", "options", "attributes")


def json_entries(data: bytes, options: ProductOptions, private: list[str]) -> Iterator[Entry]:
    """Adds the keys that were dropped to `private`."""

    @lru_cache
    def plan(keys: tuple[str, ...]) -> Columns:
        columns = columns_of(keys, options)
        private.extend(columns.private)
        return columns

    def public(record: Mapping[str, Any], key: str) -> dict[str, str]:
        texts = _texts(record[key]) if isinstance(record.get(key), dict) else {}
        private.extend(name for name in texts if is_private(name, options))
        return {name: text for name, text in texts.items() if text and not is_private(name, options)}

    for number, product in enumerate(_members(_document(data)), 1):
        variants = _members(product.get("variants") or [{}]) if isinstance(product, dict) else [None]
        for variant in variants:
            if not isinstance(variant, dict):
                yield Entry(f"entry {number}", fault="it is not an object with a product's fields")
                continue
            own = _texts(variant)
            if "product_id" in product and "item_id" in variant:
                own.setdefault("currency", "USD")  # τ-bench's retail data, whose shop is American
            # A variant's name or title only repeats its options.
            texts = _texts(product) | {key: text for key, text in own.items() if key not in ("name", "title")}
            entry = entry_of(
                Row(number, list(texts.values())), f"entry {number}", plan(tuple(texts)), options
            )
            entry.options |= public(product, "options") | public(variant, "options")
            entry.attributes |= public(product, "attributes") | public(variant, "attributes")
            entry.is_typed = not variant
            yield entry


def _document(data: bytes) -> Any:
    try:
        # Numbers stay as they were written, so that no float rounds a price.
        document = json.loads(decode_text(data), parse_float=str, parse_int=str)
    except json.JSONDecodeError as error:
        raise UnreadableFile(f"line {error.lineno}: not valid JSON ({error.msg})") from error
    except RecursionError as error:
        raise UnreadableFile("it is nested too deeply") from error
    if not isinstance(document, dict | list):
        raise UnreadableFile("it must hold a list of products")
    return document.get("products", document) if isinstance(document, dict) else document


def _members(value: Any) -> list[Any]:
    """A list's members, those of an object that is keyed by id, or a lone value."""
    if isinstance(value, dict) and all(isinstance(each, dict) for each in value.values()):
        return list(value.values())
    return value if isinstance(value, list) else [value]


def _texts(record: Mapping[str, Any]) -> dict[str, str]:
    return {_text(key): _text(value) for key, value in record.items() if key not in _NESTED}


def _text(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(_text(each) for each in value if isinstance(each, str))
    if isinstance(value, bool):
        return "yes" if value else "no"
    return (
        clean_cell(value.replace("\0", "").encode(errors="replace").decode())
        if isinstance(value, str)
        else ""
    )
