"""One product, put together from the entries that a file has for it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, time, timedelta, tzinfo

from huoji.files.dates import parse_moment
from huoji.integrations.order_files.values import currency as currency_code
from huoji.integrations.order_files.values import identifier
from huoji.integrations.product_files import values
from huoji.integrations.product_files.choices import spell_out
from huoji.integrations.product_files.entries import Entry
from huoji.integrations.product_files.privacy import without_private_remarks
from huoji.shop.products.model import Availability, Product, Sale, Variant, availability_of
from huoji.text.normalizing import normalize

MAX_NAME = 300
_CLAUSE = re.compile(r".+?(?:[，。；\n]+|[,.;] +|$)", re.DOTALL)
_PAUSES = "，。；,.; \n"


@dataclass(frozen=True)
class Conventions:
    """What a file leaves unsaid."""

    currency: str
    zone: tzinfo
    known_at: datetime


class BadEntry(ValueError):
    def __init__(self, entry: Entry, cause: object) -> None:
        super().__init__(f"{entry.place}: {cause}")


def products_of(entries: Sequence[Entry], conventions: Conventions) -> list[Product]:
    """One product, or several of one name that only their SKUs tell apart. Raises `BadEntry`."""
    groups: list[dict[frozenset[str], tuple[Entry, Variant]]] = [{}]
    for entry in _with_own_details(_with_telling_attributes(list(spell_out(entries)))):
        variant = variant_of(entry, conventions)
        key = frozenset(normalize(f"{name}:{value}") for name, value in variant.options.items())
        rivals = [group for group in groups if key in group]
        if same := next((group for group in rivals if group[key][1].sku == variant.sku), None):
            same[key] = same[key][0], _repeated(*same[key], entry, variant)
        elif len(rivals) < len(groups):
            groups[len(rivals)][key] = entry, variant
        else:
            groups.append({key: (entry, variant)})
    return [_product(list(group.values()), conventions) for group in groups if group]


def variant_of(entry: Entry, conventions: Conventions) -> Variant:
    cells = entry.cells
    try:
        if entry.fault:
            raise ValueError(entry.fault)
        if max(map(len, [cells.get("name", ""), *entry.options.values()])) > MAX_NAME:
            raise ValueError(f"a name or an option is longer than {MAX_NAME} characters")
        count, availability = _stock(entry)
        variant = Variant(
            sku=identifier("sku", cells.get("sku", "")),
            options={name: " ".join(text.split()) for name, text in entry.options.items()},
            stock=count,
            availability=availability,
            stock_at=conventions.known_at if entry.has_stock or availability != "unknown" else None,
            attributes=entry.attributes,
            url=values.link(cells.get("url", "")),
            picture=values.link(cells.get("variant_picture") or cells.get("picture", "")),
            published=_is_published(cells),
        )
        return _priced(variant, entry, conventions)
    except ValueError as error:
        raise BadEntry(entry, error) from error


def _is_published(cells: Mapping[str, str]) -> bool:
    if "unpublished" in cells and not values.is_no(cells["unpublished"]):
        return False
    return all(values.is_published(cells[name]) for name in ("status", "published") if name in cells)


def _stock(entry: Entry) -> tuple[int | None, Availability]:
    cells = entry.cells
    count, level = values.stock(cells["stock"]) if "stock" in cells else (None, "unknown")
    # Under "In stock", 1 means yes, and any larger figure is a count.
    if "stock" not in cells and cells.get("availability", "1") not in ("0", "1"):
        count, level = values.stock(cells["availability"])
    said = values.stock(cells["availability"])[1] if "availability" in cells else None
    if said is None and values.is_published(cells.get("status", "active")):
        said = (
            values.stock_word(cells.get("status", "")) if not values.is_yes(cells.get("status", "")) else None
        )
    if said in ("sold_out", "preorder") or (said and level == "unknown"):
        count, level = (count if said == "sold_out" and not count else None), said
    if level == "sold_out" and values.is_yes(cells.get("oversell", "")):
        return None, "preorder"
    return (None if entry.shares_stock and count else count), level


def _priced(variant: Variant, entry: Entry, conventions: Conventions) -> Variant:
    cells = entry.cells
    currency = currency_code(cells.get("currency", conventions.currency))
    usual, reduced, listed = (
        values.price(cells[name], currency) if name in cells else values.Price(None)
        for name in ("price", "sale_price", "list_price")
    )
    sale = None
    if reduced.amount and not cells.keys().isdisjoint(("sale_starts", "sale_ends")):
        sale = Sale(
            price=reduced.amount,
            starts=_moment(cells.get("sale_starts"), conventions.zone),
            ends=_moment(cells.get("sale_ends"), conventions.zone, is_end=True),
        )
    # Exports write 0 where there is no sale price.
    paid = reduced if reduced.amount and not sale else listed if usual.amount is None else usual
    highest = max(listed.amount or 0, usual.amount or 0)
    unit = {"单位" if not paid.unit.isascii() else "Unit": paid.unit} if paid.unit else {}
    return replace(
        variant,
        price=paid.amount,
        price_to=paid.to,
        list_price=highest if paid.amount is not None and highest > paid.amount else None,
        sale=sale,
        price_at=conventions.known_at if entry.has_price else None,
        attributes={**unit, **variant.attributes},
    )


def _moment(text: str | None, zone: tzinfo, *, is_end: bool = False) -> datetime | None:
    if not text:
        return None
    moment = parse_moment(text)
    if is_end and moment.time() == time():
        moment += timedelta(days=1)
    return moment.replace(tzinfo=moment.tzinfo or zone).astimezone(UTC)


def _with_telling_attributes(entries: list[Entry]) -> list[Entry]:
    """A column that tells a product's rows apart is an option, whatever its header."""

    def distinct(names: Sequence[str]) -> int:
        return len({(*each.options.values(), *map(each.attributes.get, names)) for each in entries})

    telling: list[str] = []
    for name in dict.fromkeys(name for entry in entries for name in entry.attributes):
        is_short = all(0 < len(entry.attributes.get(name, "")) <= 40 for entry in entries)
        if is_short and distinct([*telling, name]) > distinct(telling):
            telling.append(name)
    return [
        replace(
            entry,
            options=entry.options | {name: entry.attributes[name] for name in telling},
            attributes={name: text for name, text in entry.attributes.items() if name not in telling},
        )
        if telling
        else entry
        for entry in entries
    ]


def _with_own_details(entries: list[Entry]) -> list[Entry]:
    """Where the rows' descriptions differ, only what they all say is said of the product."""
    texts = [values.plain_text(each.cells.get("description", "")) for each in entries]
    if len(set(filter(None, texts))) < 2:
        return entries
    clauses = [_CLAUSE.findall(without_private_remarks(text)) for text in texts]
    common = set.intersection(*({part.strip(_PAUSES) for part in each} for each in clauses if each))

    def said(parts: Sequence[str], *, by_all: bool) -> str:
        return "".join(part for part in parts if (part.strip(_PAUSES) in common) == by_all).strip(_PAUSES)

    header = "Details" if all(map(str.isascii, texts)) else "说明"
    return [
        replace(
            entry,
            cells=entry.cells | {"description": said(parts, by_all=True)},
            attributes=({header: own} if (own := said(parts, by_all=False)) else {}) | entry.attributes,
        )
        if parts
        else entry
        for entry, parts in zip(entries, clauses, strict=True)
    ]


def _repeated(first: Entry, known: Variant, entry: Entry, variant: Variant) -> Variant:
    if entry.cells.get("location") != first.cells.get("location"):
        return with_stock_of_both(known, variant)
    figures = {(each.price, each.stock, each.availability) for each in (known, variant) if each.published}
    if len(figures) > 1:
        raise BadEntry(entry, f"it repeats {first.place} with another price or stock: delete one")
    return known if known.published else variant


def with_stock_of_both(one: Variant, other: Variant) -> Variant:
    """For a variant that has a row for each warehouse."""
    if one.stock is None or other.stock is None:
        return replace(one, stock=None, availability=(one if one.in_stock else other).availability)
    return replace(one, stock=one.stock + other.stock, availability=availability_of(one.stock + other.stock))


def _product(rows: list[tuple[Entry, Variant]], conventions: Conventions) -> Product:
    shown = [row for row in rows if row[1].published] or rows
    cells = {name: text for entry, _ in reversed([*shown, *rows]) for name, text in entry.cells.items()}
    currencies = [currency_code(entry.cells.get("currency", conventions.currency)) for entry, _ in rows]
    for (entry, _), currency in zip(rows, currencies, strict=True):
        if currency != currencies[0]:
            raise BadEntry(entry, f"its currency differs from that of {rows[0][0].place}")
    common = _common_attributes([variant for _, variant in shown])
    url, picture = values.link(cells.get("url", "")), values.link(cells.get("picture", ""))
    tags = re.split(r"\s*[,，、;；|\n]\s*", cells.get("tags", ""))
    return Product(
        name=" ".join((values.plain_text(cells["name"]) or cells["name"]).split()),
        handle=cells.get("handle", ""),
        currency=currencies[0],
        description=without_private_remarks(values.plain_text(cells.get("description", ""))),
        category=cells.get("category", "")[:MAX_NAME],
        tags=tuple(dict.fromkeys(filter(None, map(without_private_remarks, tags)))),
        attributes=common,
        url=url,
        picture=picture,
        variants=tuple(
            replace(
                variant,
                attributes={name: text for name, text in variant.attributes.items() if name not in common},
                url="" if variant.url == url else variant.url,
                picture="" if variant.picture == picture else variant.picture,
            )
            for _, variant in rows
        ),
    )


def _common_attributes(variants: Sequence[Variant]) -> dict[str, str]:
    """Those that every row has alike, or that only the first row has."""
    return {
        name: text
        for name, text in variants[0].attributes.items()
        if {each.attributes.get(name) for each in variants[1:]} in (set(), {text}, {None})
    }
