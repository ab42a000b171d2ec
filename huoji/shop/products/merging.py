"""What a listing changes in the stored products. Of two words on one fact, the later one holds."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import lru_cache

from huoji import clock
from huoji.shop.products.model import Product, Variant
from huoji.shop.products.sizes.chart import SizeChart
from huoji.shop.products.source import Listing, Update
from huoji.text.normalizing import normalize

_key = lru_cache(4096)(normalize)


@dataclass(frozen=True)
class Change:
    product: Product
    before: Variant | None
    after: Variant


@dataclass
class Merge:
    """The changes are to published variants only."""

    products: dict[str, Product] = field(default_factory=dict)
    """Those to store, by id."""
    charts: dict[str, tuple[SizeChart, ...] | None] = field(default_factory=dict)
    """Those to store, by source. None forgets the source."""
    added: list[Change] = field(default_factory=list)
    changed: list[Change] = field(default_factory=list)
    withdrawn: list[Change] = field(default_factory=list)
    outdated: int = 0
    """Prices and stocks that were left, because a later file or an edit is already in."""
    unknown: list[str] = field(default_factory=list)
    """The updates that name no one variant."""


def merge(
    stored: Mapping[str, Product],
    listing: Listing,
    *,
    replace_all: bool = False,
    is_gone: Callable[[str], bool] = lambda source: False,
) -> Merge:
    """`is_gone` says whether another source is no more, as when a file is saved under a new name."""
    prices = (
        variant.price for product in stored.values() for variant in product.variants if variant.published
    )
    if listing.unpriced and all(price is None for price in prices):
        listing = replace(listing, products=listing.unpriced, updates=())
    merger = _Merger(stored, listing)
    for product in listing.products:
        merger.add(product)
    if listing.products:
        merger.withdraw_missing(replace_all, is_gone)
    merger.update(listing.updates)
    return merger.finish()


class _Merger:
    def __init__(self, stored: Mapping[str, Product], listing: Listing) -> None:
        self._stored = stored
        self._source, self._at = listing.source, listing.known_at
        self._index = _Index(stored.values())
        self._result = Merge()
        self._listed: set[str] = set()

    def add(self, new: Product) -> None:
        products = self._result.products
        old = self._index.match(new, taken=products)
        product_id = old.id if old else _new_id([self._stored, products], new.handle, new.name)
        variants = {variant.id: variant for variant in old.variants} if old else {}
        if old and self._is_price_list_row(old, new):
            price = replace(new.variants[0], stock_at=None)
            products[old.id] = replace(
                old, variants=tuple(self._with_figures(each, price) for each in old.variants)
            )
            return
        listed: dict[str, Variant] = {}
        for variant, known in _pair(new.variants, variants.values()):
            variant_id = (
                known.id if known else _new_id([variants, listed], product_id, variant.label, variant.sku)
            )
            listed[variant_id] = self._listed_again(
                known or Variant(id=variant_id, source=self._source), variant
            )
        self._listed.update(listed)
        # A file that lists only some of the variants leaves their order alone.
        merged = listed if listed.keys() >= variants.keys() else variants | listed
        if old and self._is_older(old.listed_at):
            described = old
        elif old and all(variant.source != self._source for variant in old.variants):
            described = _completed(new, old, self._at)
        else:
            described = replace(new, listed_at=self._at)
        products[product_id] = replace(described, id=product_id, variants=tuple(merged.values()))

    def withdraw_missing(self, replace_all: bool, is_gone: Callable[[str], bool]) -> None:
        """A listing replaces its own last version, and a source that is gone if it has most of that."""
        published = [each for product in self._stored.values() for each in product.variants if each.published]
        sizes = Counter(variant.source for variant in published)
        shared = Counter(variant.source for variant in published if variant.id in self._listed)
        succeeded = {source for source, count in shared.items() if count * 2 > sizes[source]}
        replaced = {self._source, *(sizes if replace_all else filter(is_gone, succeeded))}

        def settle(variant: Variant) -> Variant:
            if variant.id in self._listed:
                moves = variant.source in replaced and not self._is_older(variant.listed_at)
                return replace(variant, source=self._source) if moves else variant
            is_current = replace_all or not self._is_older(variant.listed_at)
            if variant.published and variant.source in replaced and is_current:
                return replace(variant, published=False, listed_at=self._at)
            return variant

        for product in self._current().values():
            if (variants := tuple(map(settle, product.variants))) != product.variants:
                self._result.products[product.id] = replace(product, variants=variants)

    def update(self, updates: Iterable[Update]) -> None:
        current = self._current()
        index = _Index(current.values()) if updates else self._index
        for update in updates:
            if not (found := index.locate(update)):
                self._result.unknown.append(
                    update.variant.sku or f"{update.name} {update.variant.label}".strip()
                )
                continue
            product, variant_id = current[found[0]], found[1]
            variants = (
                self._with_figures(each, update.variant) if each.id == variant_id else each
                for each in product.variants
            )
            current[product.id] = self._result.products[product.id] = replace(
                product, variants=tuple(variants)
            )

    def finish(self) -> Merge:
        result = self._result
        for product in result.products.values():
            old = self._stored.get(product.id)
            was = {variant.id: variant for variant in old.variants if variant.published} if old else {}
            for variant in product.variants:
                change = Change(product, was.get(variant.id), variant)
                if old is None or change.before is None:
                    result.added += [change] if variant.published else []
                elif not variant.published:
                    result.withdrawn.append(change)
                elif _facts(old, change.before) != _facts(product, variant):
                    result.changed.append(change)
        result.products = {
            key: each for key, each in result.products.items() if each != self._stored.get(key)
        }
        return result

    def _is_price_list_row(self, old: Product, new: Product) -> bool:
        """One row, in another file, for a product that has options: it prices all of them."""
        theirs = [variant for variant in old.variants if variant.published]
        is_bare = len(new.variants) == 1 and not (new.options or new.variants[0].stock_at)
        return is_bare and len(theirs) > 1 and all(variant.source != self._source for variant in theirs)

    def _current(self) -> dict[str, Product]:
        return {**self._stored, **self._result.products}

    def _is_older(self, moment: datetime | None) -> bool:
        return clock.precedes(self._at, moment)

    def _listed_again(self, old: Variant, new: Variant) -> Variant:
        variant = self._with_figures(old, new)
        if self._is_older(old.listed_at):
            return variant
        is_whole = old.source == self._source
        return replace(
            variant,
            sku=new.sku or old.sku,
            options=new.options if is_whole else new.options or old.options,
            attributes=new.attributes if is_whole else {**old.attributes, **new.attributes},
            url=new.url if is_whole else new.url or old.url,
            picture=new.picture if is_whole else new.picture or old.picture,
            published=new.published,
            listed_at=self._at,
        )

    def _with_figures(self, old: Variant, new: Variant) -> Variant:
        variant, is_outdated = old, False
        if new.price is not None or new.price_at:
            if self._is_older(old.price_at):
                is_outdated = new.price != old.price
            else:
                variant = replace(
                    variant,
                    price=new.price,
                    price_to=new.price_to,
                    list_price=new.list_price,
                    sale=new.sale,
                    price_at=self._at,
                )
        if new.stock_at:
            if self._is_older(old.stock_at):
                is_outdated |= (new.stock, new.availability) != (old.stock, old.availability)
            else:
                variant = replace(variant, stock=new.stock, availability=new.availability, stock_at=self._at)
        self._result.outdated += is_outdated
        return variant


class _Index:
    def __init__(self, products: Iterable[Product]) -> None:
        self._named: defaultdict[str, list[Product]] = defaultdict(list)
        self._handles: defaultdict[str, list[Product]] = defaultdict(list)
        self._skus: defaultdict[str, list[tuple[Product, Variant]]] = defaultdict(list)
        for product in products:
            self._named[_key(product.name)].append(product)
            if product.handle:
                self._handles[_key(product.handle)].append(product)
            for variant in product.variants:
                if variant.sku:
                    self._skus[_key(variant.sku)].append((product, variant))

    def match(self, new: Product, taken: Container[str]) -> Product | None:
        """The stored product that this is: by name where nothing contradicts it, else by handle or SKU."""
        named = [old for old in self._named.get(_key(new.name), ()) if old.id not in taken]
        marked = [*self._handles.get(_key(new.handle), ())]
        marked += [old for variant in new.variants for old, _ in self._skus.get(_key(variant.sku), ())]
        ids = {old.id for old in marked}
        candidates = [
            *(old for old in named if old.id in ids),
            *(old for old in named if len(named) == 1 or not (old.handle and new.handle)),
            *(old for old in marked if old.id not in taken),
        ]
        return candidates[0] if candidates else None

    def locate(self, update: Update) -> tuple[str, str] | None:
        """The ids of the product and of its one variant that fits."""
        products = self._named.get(_key(update.name)) or self._handles.get(_key(update.name)) or []
        pairs = self._skus.get(_key(update.variant.sku))
        if not pairs or len(pairs) > 1:
            pairs = pairs or [(product, variant) for product in products for variant in product.variants]
            pairs = [pair for pair in pairs if _values(update.variant) <= _values(pair[1])]
            pairs = [pair for pair in pairs if pair[1].published] or pairs
        return (pairs[0][0].id, pairs[0][1].id) if len(pairs) == 1 else None


def _pair(new: Iterable[Variant], old: Iterable[Variant]) -> Iterator[tuple[Variant, Variant | None]]:
    """Each new variant with the stored one that it is: by its options, else by its SKU."""
    new, old = list(new), list(old)
    by_values = {_values(variant): variant for variant in old}
    matched = [by_values.pop(_values(variant), None) for variant in new]
    by_sku = {_key(variant.sku): variant for variant in by_values.values() if variant.sku}
    skus = Counter(_key(variant.sku) for variant in old)
    for variant, known in zip(new, matched, strict=True):
        sku = _key(variant.sku)
        yield variant, known or (by_sku.pop(sku, None) if skus[sku] == 1 else None)


def _values(variant: Variant) -> frozenset[str]:
    return frozenset(map(_key, variant.options.values()))


def _completed(new: Product, old: Product, at: datetime) -> Product:
    """Another file, with fewer columns, leaves what it does not mention."""
    return replace(
        new,
        handle=new.handle or old.handle,
        description=new.description or old.description,
        category=new.category or old.category,
        tags=new.tags or old.tags,
        attributes=new.attributes or old.attributes,
        url=new.url or old.url,
        picture=new.picture or old.picture,
        listed_at=at,
    )


def _facts(product: Product, variant: Variant) -> tuple[object, ...]:
    return (
        replace(product, variants=(), listed_at=None),
        replace(variant, source="", listed_at=None, price_at=None, stock_at=None),
    )


def _new_id(taken: list[Container[str]], *parts: str) -> str:
    """Short enough for a button, and the same wherever the same file is imported."""
    made = hashlib.sha256(ascii(parts).encode()).hexdigest()[:12]
    return _new_id(taken, made) if any(made in ids for ids in taken) else made
