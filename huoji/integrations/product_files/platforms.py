"""Shopify's and WooCommerce's product exports."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from huoji.files.tables import label
from huoji.integrations.product_files import values
from huoji.integrations.product_files.columns import Columns
from huoji.integrations.product_files.entries import Entry

_OF_PRODUCT = ("name", "status", "published")


def shopify_entries(entries: Iterable[Entry], columns: Columns) -> Iterator[Entry]:
    """A product's first row has its name and its options' names. Rows with only a picture are left out."""
    firsts: dict[str, Entry] = {}
    for entry in entries:
        cells = entry.cells
        first = firsts.setdefault(cells.get("handle", entry.place), replace(entry))
        if entry.options or not cells.keys().isdisjoint(("sku", "price", "stock")):
            # An option whose name is private has no place among the first row's.
            names = {
                f"#{at}": name for (at, _), name in zip(columns.named_options, first.options, strict=False)
            }
            options = {names.get(name, name): text for name, text in entry.options.items()}
            cells |= {name: first.cells[name] for name in _OF_PRODUCT if name in first.cells}
            if "tracker" in columns.fields and "tracker" not in cells:
                cells["stock"] = "in stock"  # Shopify sells it without counting.
            if label(cells.get("stock", "")) == "notstocked":
                cells["stock"] = "0"
            if entry.place != first.place:
                cells.pop("picture", None)
            options = {name: text for name, text in options.items() if text != "Default Title"}
            yield replace(entry, options=options, is_typed=False)


def woocommerce_entries(entries: Iterable[Entry]) -> Iterator[Entry]:
    """A variable product's row describes it, and its variations' rows name it by id or SKU."""
    rows = list(entries)
    variations: dict[str, list[int]] = {}
    for index, entry in enumerate(rows):
        if parent := entry.cells.get("parent"):
            variations.setdefault(parent, []).append(index)
    for entry in rows:
        cells = entry.cells
        kind = cells.pop("kind", "").lower()
        if "parent" in cells or "grouped" in kind:
            continue
        if label(cells.get("visibility", "")) == "hidden":
            cells["published"] = "0"
        if "id" in cells:
            cells["handle"] = cells["id"]
        places = [*variations.pop(f"id:{cells.get('id')}", ()), *variations.pop(cells.get("sku", ""), ())]
        own = [rows[index] for index in sorted(places)]
        varying = {name for variation in own for name in variation.options}
        entry.attributes |= {name: text for name, text in entry.options.items() if name not in varying}
        if not own:
            yield replace(entry, options={}, is_typed=False)
        for variation in own:
            yield _variation(entry, variation, varying)
    for orphan in (rows[index] for each in variations.values() for index in each):
        yield replace(
            orphan, fault=f"its parent {orphan.cells['parent'][:40]} is not in the file: export both"
        )


def _variation(parent: Entry, variation: Entry, varying: set[str]) -> Entry:
    own = {
        name: text for name, text in variation.cells.items() if name not in ("name", "description", "kind")
    }
    if "picture" in own:
        own["variant_picture"] = own.pop("picture")
    if not values.is_yes(parent.cells.get("published", "1")):
        own["published"] = "0"
    shares_stock = own.get("stock", "parent") == "parent" and "stock" in parent.cells
    if own.get("stock") == "parent":
        del own["stock"]
    # A variation that leaves an option empty comes in any of the parent's values.
    options = {name: text for name, text in parent.options.items() if name in varying} | variation.options
    return replace(
        variation,
        cells=parent.cells | own,
        options=options,
        attributes=parent.attributes | variation.attributes,
        shares_stock=shares_stock,
        is_typed=options != variation.options,
    )
