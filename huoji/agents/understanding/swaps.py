"""Which variant of a product an order line is, and which one the customer wants in its place."""

import re
from collections.abc import Mapping, Sequence

from huoji.agents.understanding import goods
from huoji.agents.understanding.order_lines import without_numbers
from huoji.agents.understanding.products.index import ProductIndex
from huoji.agents.understanding.products.mentions import find_product
from huoji.agents.understanding.products.variants import Selection, select, size_option, variants_with
from huoji.shop.products.model import Product, Variant
from huoji.shop.products.option_values import LETTER_SIZES, names_size, size_key
from huoji.shop.refunds.model import Units
from huoji.text.normalizing import normalize

_UP = re.compile(
    r"[大加]一个?[码号]|大一?点的"
    r"|\b(?:size (?:up|bigger|larger)|next size(?! down)|(?:bigger|larger) (?:size|one))"
)
_DOWN = re.compile(r"小一个?[码号]|小一?点的|\b(?:size (?:down|smaller)|smaller (?:size|one))")
_TOO_SMALL = re.compile(r"[小紧]了|[太偏点][小紧]|\b(?:too|bit|little|runs?) (?:small|tight|snug)")
_TOO_LARGE = re.compile(r"[大松肥]了|[太偏点][大松肥]|\b(?:too|bit|little|runs?) (?:big|large|loose|baggy)")
_EXCHANGES = re.compile("[换改](?:成|为|一?个)?")
_INSTEAD = re.compile(
    r"[换改](?:成|为|一?[个件双条])(\w+)"
    r"|\b(?:swap|exchang|trad|switch)[\w ]{0,40}? for (?:an?|the|some) (\w+(?: \w+)?)"
)
_TURNED_DOWN = re.compile(
    r"[^\W换]{1,3}色的?(?:我|就)?不(?:想?要|行|喜欢)|不(?:想?要|喜欢)\w{1,2}色"
    r"|\b(?:not|don'?t (?:want|like)) (?:the |an? )?\w+"
)
_HOW_IT_FITS = re.compile(r"\b(?:too|runs?|bit|little|is|was|are|were) (?:small|large)\b|[大小]了一个?[码号]")
_PLURAL_SIZE = re.compile(r"\b(small|medium|large)s\b")


def product_of(line: Units, index: ProductIndex) -> tuple[Product, Variant | None] | None:
    """The variant is None if the line does not say which it is."""
    if (product := find_product(line.name, index, line.sku)) is None:
        return None
    by_sku = index.catalogue.with_sku(line.sku)
    return product, by_sku[0][1] if len(by_sku) == 1 else select(line.variant or line.name, product).variant


def wants_other_goods(texts: Sequence[str], product: Product) -> bool:
    """As in "swap the boots for the loafers", which no variant can give."""
    instead = (found[1] or found[2] for text in texts[-1:] for found in _INSTEAD.finditer(normalize(text)))
    own = " ".join((product.name, product.category, *(each.label for each in product.variants)))
    return any(goods.is_another_kind(each, own) for each in instead)


def wanted_variants(texts: Sequence[str], product: Product, current: Variant | None) -> list[Variant] | None:
    """Those that fit what was said, the later words winning. Options that nobody named stay as they are.

    None if nothing else was asked for, and empty if the product does not come in it.
    """
    had, chosen, is_lacking = current.options if current else {}, dict[str, Sequence[str]](), False
    for text in texts:
        plain = _HOW_IT_FITS.sub(" ", without_numbers(text).replace(normalize(product.name), " "))
        plain = _TURNED_DOWN.sub(" ", plain)
        said = select(_EXCHANGES.sub(" ", _PLURAL_SIZE.sub(r"\1", plain)), product)
        new = _other_values(said, had) or _size_by(_step_in(plain), product, had)
        if new or said.lacking:
            still = {name: values for name, values in chosen.items() if name not in said.options}
            chosen, is_lacking = still | new, bool(said.lacking)
    if not (chosen or is_lacking):  # "too tight" says which way to go
        said_all = normalize(" ".join(texts))
        step = bool(_TOO_SMALL.search(said_all)) - bool(_TOO_LARGE.search(said_all))
        chosen = _size_by(step, product, had)
    if is_lacking or not chosen:
        return [] if is_lacking else None
    kept = {name: [value] for name, value in had.items()}
    return variants_with(product, {**kept, **chosen}) or variants_with(product, chosen)


def _other_values(said: Selection, had: Mapping[str, str]) -> dict[str, Sequence[str]]:
    """In 把M换成L, the M only says which one they have."""
    others = {
        name: [value for value in values if value != had.get(name)] for name, values in said.options.items()
    }
    return {name: values for name, values in others.items() if values}


def _step_in(text: str) -> int:
    return bool(_UP.search(text)) - bool(_DOWN.search(text))


def _size_by(step: int, product: Product, had: Mapping[str, str]) -> dict[str, Sequence[str]]:
    option = size_option(product) or next(filter(names_size, product.options), None)
    if not step or option is None or option not in had:
        return {}
    sizes = product.options[option]
    if all(size_key(each) in LETTER_SIZES for each in sizes):
        sizes.sort(key=lambda each: LETTER_SIZES.index(size_key(each)))
    else:
        figures = {each: float(found[0]) for each in sizes if (found := re.search(r"\d+(?:\.\d+)?", each))}
        sizes = sorted(sizes, key=figures.__getitem__) if len(figures) == len(sizes) else sizes
    place = sizes.index(had[option]) + step
    return {option: [sizes[place]] if 0 <= place < len(sizes) else []}
