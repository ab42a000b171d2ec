"""The catalogue's products by the terms of their names and descriptions."""

import asyncio
import heapq
import re
import time
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from copy import copy
from dataclasses import replace
from itertools import chain
from urllib.parse import parse_qs

from huoji import clock
from huoji.agents.understanding.products.text import scan
from huoji.agents.understanding.products.thesaurus import GOODS, TOPIC, thesaurus
from huoji.agents.understanding.products.variants import is_no, is_yes
from huoji.messages import Page
from huoji.shop.money import to_major_units
from huoji.shop.products.catalogue import Catalogue
from huoji.shop.products.model import Product
from huoji.shop.products.service import Products
from huoji.text.normalizing import is_chinese, normalize

Found = frozenset[int]
"""Products, by their place in the catalogue."""
NOTHING: Found = frozenset()
MOST_SHOWN = 40
"""No more than these are ever read one by one, so a look-up does not slow as the catalogue grows."""
MOST_EXAMPLES = 8
FRESH_SECONDS = 1
LONG_TITLE, LONGEST_VALUE = 14, 40
SHORTEST_MISTYPED = 6
_ID_PARAMETERS = ("id", "p", "goods_id", "product_id", "item_id", "itemid", "alias")
_AFTER_THE_NOUN = re.compile(r"(?<=\S)\s*[(\[【,|].*| [-–—] .*| (?:for|with|by|in) .*")
_JOINS_KINDS = re.compile(r"[&/、,+和与及]| and ")
_PACKED_AS = re.compile(
    r"(?:套装|礼盒装?|组合| set| kit| pack| pair| bundle"
    r"|[两双三四五六八十][\u4e00-\u9fff]装"
    r"|(?<=\D{2})\d+(?:[\u4e00-\u9fff][装套]?|[ -]?(?:pack|pk|pcs|count)))$"
)


class ProductIndex:
    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue = catalogue
        self.everything = frozenset(range(len(catalogue)))
        self.places = {product.id: place for place, product in enumerate(catalogue.products)}
        self.named = self._by(_name_terms)
        """By the terms of the name, the tags and the category."""
        self.titled = self._by(lambda product: scan(product.name).offered)
        self.heads = self._by(_head_terms)
        """By the noun that says what it is: a keyboard cover is no keyboard."""
        self.short_names = self._by(_short_names)
        self.stems = {_noun_phrase(product)[-3:-1] for product in catalogue.products}
        """The two characters before a Chinese name's last, which say what it does."""
        self.half_nouns = self._by(lambda product: filter(is_chinese, _noun_phrase(product)[-2:-1]))
        """By the first character of the two that end a Chinese name."""
        self._kinds = self._by(_whole_kind_terms)
        self.described = self._by(_description_terms)
        self.lacking = self._by(_denied_terms)
        """By what its description or a column says that it is not."""
        self.columns = _columns(catalogue.products)
        """The headers under which a term is found."""
        self.valued = self._by(
            lambda product: chain(*(scan(each).offered for each in chain(*product.options.values())))
        )
        """By the terms of its options' values."""
        self.names = self._by(lambda product: [" ".join(scan(product.name).keys)])
        self.codes = self._by(_codes)
        self.categories = self._by(lambda product: filter(None, [product.category]))
        self.long_titled = self._those(_is_long)
        self.name_starts = {name.split(" ")[0] for name in self.names}
        self._mistyped = {
            slip: term for term in self.titled if _is_long_word(term) for slip in (term, *_slips(term))
        }
        self._note_prices_and_stock()

    def updated(self, catalogue: Catalogue) -> "ProductIndex":
        """Most changes are to prices and stock, which leave the terms as they are."""
        if list(map(_words_of, catalogue.products)) != list(map(_words_of, self.catalogue.products)):
            return ProductIndex(catalogue)
        index = copy(self)
        index.catalogue = catalogue
        index._note_prices_and_stock()
        return index

    def _note_prices_and_stock(self) -> None:
        self.in_stock = self._those(_can_be_had)
        self.prices = [(product.price_range or (0, 0))[0] for product in self.catalogue.products]
        """The lowest of each, or 0."""
        self._by_price = sorted(self.everything, key=self._major)
        firsts = [min(found) for found in self.categories.values()]
        spread = range(0, len(self.everything), len(self.everything) // MOST_EXAMPLES or 1)
        self.examples = self.products(firsts if len(firsts) > 1 else spread)[:MOST_EXAMPLES]
        """From all over the range."""

    def _those(self, holds: Callable[[Product], bool]) -> Found:
        return frozenset(place for place, product in enumerate(self.catalogue.products) if holds(product))

    def _by(self, terms_of: Callable[[Product], Iterable[str]]) -> Mapping[str, Found]:
        places = defaultdict(list)
        for place, product in enumerate(self.catalogue.products):
            for term in terms_of(product):
                places[term].append(place)
        return {term: frozenset(each) for term, each in places.items()}

    def products(self, found: Collection[int]) -> list[Product]:
        """The first few, in the shop's order."""
        return [self.catalogue.products[place] for place in heapq.nsmallest(MOST_SHOWN, found)]

    def found(self, ids: Iterable[str]) -> Found:
        return frozenset(self.places[each] for each in ids if each in self.places)

    def like(self, product: Product) -> Found:
        """The others of its kind: by its noun, a broader kind or its category."""
        own, kinds = self.found([product.id]), self._kinds_of(product)
        narrow = [found for found in kinds if len(found) <= MOST_SHOWN and found != self.everything]
        return (NOTHING.union(*narrow) or min(kinds, key=len, default=NOTHING)) - own

    def instead_of(self, product: Product) -> Found:
        """The others in stock of the narrowest kind that has any: a dress for a dress, before a coat."""
        others = self.like(product) & self.in_stock
        return next(filter(None, (others & kind for kind in self._kinds_of(product))), NOTHING)

    def _kinds_of(self, product: Product) -> list[Found]:
        """The narrowest first."""
        keys = sorted({key for key in _head_terms(product) if key[0] != TOPIC})
        return sorted((found for key in keys if len(found := self.heads.get(key, NOTHING)) > 1), key=len)

    def dearest(self, found: Found, at_most: float) -> Iterator[Product]:
        """Those that begin at no more than this many major units, from the dearest down."""
        end = bisect_right(self._by_price, at_most, key=self._major)
        places = (self._by_price[at] for at in range(end - 1, -1, -1))
        return (self.catalogue.products[place] for place in places if place in found)

    def _major(self, place: int) -> float:
        return float(to_major_units(self.prices[place], self.catalogue.products[place].currency))

    def having(self, term: str) -> Found:
        """Those with the term anywhere."""
        return self.named.get(term, NOTHING) | self.described.get(term, NOTHING)

    def properly(self, term: str) -> Found:
        """Those with the term in their title, or as all that their category or a tag says."""
        return self.titled.get(term, NOTHING) | self._kinds.get(term, NOTHING)

    def spelt_like(self, word: str) -> str | None:
        """The word of a title that is one slip of the finger away."""
        if not _is_long_word(word, SHORTEST_MISTYPED - 1):
            return None
        stem = re.sub(r"(?:er|[a-z])$", "", word)  # "Kenyan", "stackers"
        if _is_long_word(stem, SHORTEST_MISTYPED - 1) and stem in self.titled:
            return stem
        return next((self._mistyped[slip] for slip in (word, *_slips(word)) if slip in self._mistyped), None)

    def on_page(self, page: Page) -> Found:
        """By its address, a code in that, or its title."""
        values = re.split(r"[/?&=]", page.url.lower())
        coded = (self.codes.get(key) for value in values if value for key in (value, f"/{value}"))
        titles = (" ".join(scan(each).keys) for each in (page.title, *re.split(r" [-–—|] |[|_]", page.title)))
        return self.linked(page.url) or next(filter(None, (*map(self.names.get, titles), *coded)), NOTHING)

    def linked(self, url: str) -> Found:
        return next((self.codes[key] for key in _link_keys(url) if key in self.codes), NOTHING)


class Indexer:
    """Keeps the index of the shop's current catalogue."""

    def __init__(self, products: Products) -> None:
        self._products = products
        self._index = ProductIndex(Catalogue((), clock.now()))
        self._fresh_until = 0.0
        self._building = asyncio.Lock()

    async def current(self) -> ProductIndex:
        async with self._building:
            if time.monotonic() > self._fresh_until:  # another process may have imported
                await self._products.refresh()
                self._fresh_until = time.monotonic() + FRESH_SECONDS
            if (catalogue := self._products.catalogue) is not self._index.catalogue:
                self._index = await asyncio.to_thread(self._index.updated, catalogue)
            return self._index


def _words_of(product: Product) -> object:
    """All that is indexed of it, but for prices and stock."""
    variants = [(each.sku, each.options, each.attributes, each.url) for each in product.variants]
    return replace(product, variants=(), listed_at=None), variants


def _name_terms(product: Product) -> Iterator[str]:
    for name in (product.name, product.category, *product.tags):
        yield from scan(name).offered
    yield from _short_names(product)


def _noun_phrase(product: Product) -> str:
    return _PACKED_AS.sub("", _AFTER_THE_NOUN.sub("", normalize(product.name)))


def _short_names(product: Product) -> Iterator[str]:
    """Chinese shortens a name to one of its characters and the last: 手工铁炒锅 is a 铁锅."""
    *others, noun = [key for key in scan(_noun_phrase(product)).keys if is_chinese(key)] or [""]
    for short in (each + noun for each in others if not _is_long(product)):
        if not scan(short).fillers and not any(idea.span[1:] for idea in scan(short).ideas):
            yield short


def _head_terms(product: Product) -> Iterator[str]:
    yield from _short_names(product)
    kind = product.category.rpartition(">")[2]
    names = [_AFTER_THE_NOUN.sub("", normalize(name)) for name in (product.name, kind, *product.tags)]
    for text in map(scan, {*names, *(_PACKED_AS.sub("", name) for name in names)}):
        nouns = [
            at for at, key in enumerate(text.keys) if key.isalpha() and (len(key) > 1 or is_chinese(key))
        ]
        for last in nouns[-1:]:
            keys = {term.key for term in text.terms if last in term.span} | {text.keys[last]}
            keys.add("".join(text.keys[max(last - 1, 0) : last + 1]))
            # Under a noun that is no known kind of goods, 白茶寿眉饼 is still a 茶.
            kinds = keys if any(key[0] == GOODS for key in keys) else {term.key for term in text.ideas}
            yield from keys.union(*map(thesaurus().ancestors, kinds))


def _whole_kind_terms(product: Product) -> Iterator[str]:
    for text in map(scan, (product.category.rpartition(">")[2], *product.tags)):
        goods = {term.span for term in text.ideas if term.key[0] == GOODS}
        if len(goods) < 2 and not _JOINS_KINDS.search(text.plain):
            yield from text.offered


def _description_terms(product: Product) -> Iterator[str]:
    values = {value for _, value in _cells(product)}
    features = {name for name, value in _cells(product) if is_yes(value)}
    for words in (product.description, *values, *features):
        yield from scan(words).offered


def _denied_terms(product: Product) -> Iterator[str]:
    yield from scan(product.description).denied
    for name, value in product.attributes.items():
        yield from scan(name).offered if is_no(value) else scan(value).denied


def _cells(product: Product) -> set[tuple[str, str]]:
    """Its attributes and options, with their headers."""
    own = (cell for each in product.variants for cell in (*each.options.items(), *each.attributes.items()))
    return {*product.attributes.items(), *own}


def _columns(products: Iterable[Product]) -> Mapping[str, set[str]]:
    headers = defaultdict(set)
    for name, value in {cell for product in products for cell in product.attributes.items()}:
        for term in scan(value).terms if len(value) <= LONGEST_VALUE else ():
            headers[term.key].add(name)
    return dict(headers)


def _codes(product: Product) -> Iterator[str]:
    """SKUs, the style number that they begin with, and links."""
    for variant in product.variants:
        sku = normalize(variant.sku)
        style = re.split(r"[-_ /]", sku)[0]
        yield from (code for code in (sku, style) if is_code(code))
        yield from _link_keys(variant.url)[:1]
    yield from _link_keys(product.url)[:1]
    if handle := normalize(product.handle):
        yield from (f"/{handle}", *[handle] * is_code(handle))


def is_code(word: str) -> bool:
    """Whether it could be nothing but a code: not a word, a small number or a measure."""
    if word.isdigit():
        return len(word) > 5
    return len(word) > 3 and bool(re.search(r"[a-z].*\d|[a-z\d][-_][a-z\d]|\d[a-z]+\d", word))


def _link_keys(url: str) -> list[str]:
    """Without what sharing adds to a link. The second is a product's handle."""
    address, _, query = url.lower().partition("#")[0].partition("?")
    path = address.rpartition("//")[2].removeprefix("www.").rstrip("/")
    ids = [values[0] for name, values in sorted(parse_qs(query).items()) if name in _ID_PARAMETERS]
    return ["?".join([path, *ids]), "/" + path.rpartition("/")[2]] if path else []


def _is_long(product: Product) -> bool:
    return sum(1 if is_chinese(key) else 2 for key in scan(product.name).keys) > LONG_TITLE


def _can_be_had(product: Product) -> bool:
    return any(variant.availability != "sold_out" for variant in product.variants)


def _is_long_word(term: str, letters: int = SHORTEST_MISTYPED) -> bool:
    return len(term) >= letters and term.isascii() and term.isalpha()


def _slips(word: str) -> list[str]:
    return [word[:at] + word[at + 1 :] for at in range(1, len(word))]
