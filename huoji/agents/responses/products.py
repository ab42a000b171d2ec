"""Products, prices, stock and promotions in a customer's words."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal

from huoji.agents.responses.parts import Listed, Locale, Message, Money, Part, Verbatim
from huoji.agents.understanding.products.facts import Fact
from huoji.agents.understanding.products.variants import Options, Selection, is_no, is_yes
from huoji.shop.money import to_minor_units
from huoji.shop.products.model import Product, Variant
from huoji.shop.products.promotions import Promotion

MOST_VALUES = 12
# Values that mean nothing without their option's name.
_BARE = re.compile(r"high|medium|low|standard|basic|[高中低]|[\d.]+", re.IGNORECASE)
_ANY_OPTION = re.compile(r"(?:options?|variants?|variations?|choice|type)(?: ?\d)?", re.IGNORECASE)
# Headers that "is" cannot follow: Works With, Suitable For, Ingredients.
_NO_SUBJECT = re.compile(r"\b(?:with|for|in|of|from|to|by|on)$|[a-rt-z]s$|\?$", re.IGNORECASE)


@dataclass(frozen=True)
class Joined:
    values: Sequence[object]
    by: str = "products.space"
    """The catalogue's key for what stands between them. By default, they are the sentences of a paragraph."""

    def words(self, locale: Locale) -> str:
        return locale.text(self.by).join(
            filter(None, (str(locale.word(each)) for each in self.values if each))
        )


@dataclass(frozen=True)
class Series:
    """A, B and C."""

    values: Sequence[object]
    last: str = "products.and"
    most: int = MOST_VALUES

    def words(self, locale: Locale) -> str:
        *most, last = self.values[: self.most] or [""]
        if len(self.values) > self.most:
            return locale.text("products.and_more", values=Listed([*most, last]))
        return Joined([Listed(most) if most else "", last], self.last).words(locale)


def value_of(name: str, value: str) -> object:
    if is_yes(value) or is_no(value):
        return name if is_yes(value) else Message("products.without", name=name)
    is_clear = not _BARE.fullmatch(value) or (name.lower() == "size" and value.isalpha())
    return value if is_clear else Message("products.named_value", name=name, value=value)


def label(options: Options) -> Part:
    values = [Joined([value_of(name, each) for each in options[name]], "products.or") for name in options]
    return Joined(values, "products.between_options")


def label_of(variant: Variant, names: Iterable[str] | None = None) -> Part:
    """By these options, or by all."""
    return label(
        {name: [variant.options[name]] for name in names or variant.options if name in variant.options}
    )


def title(product: Product, options: Options | None = None) -> Part:
    if ordered := {name: options[name] for name in product.options if options and name in options}:
        return Message("products.title_with", name=product.name, options=label(ordered))
    return Message("products.title", name=product.name)


def title_of(selection: Selection) -> Part:
    """With what was chosen, or with all that describes the only variant left."""
    if (only := selection.variant) is not None:
        return title(selection.product, {name: [value] for name, value in only.options.items()})
    return title(selection.product, selection.options)


def price(product: Product, variants: Sequence[Variant] = ()) -> Part | None:
    """One price or a range. None if the shop gave none."""
    variants = variants or product.variants
    prices = [each for variant in variants for each in (variant.price, variant.price_to) if each is not None]
    if not prices:
        return None
    low, high = (Money(each(prices), product.currency) for each in (min, max))
    if low != high:
        return Message("products.range", low=low, high=high)
    if any(variant.price_to for variant in variants):
        return Message("products.from", price=low)
    before = {variant.list_price for variant in variants}
    if len(before) == 1 and (was := before.pop()):
        return Message("products.reduced", price=low, was=Money(was, product.currency))
    return low


def priced(product: Product, variants: Sequence[Variant] = (), options: Options | None = None) -> Part:
    """A product's name in a list."""
    is_out = all(each.availability == "sold_out" for each in variants or product.variants)
    notes = [price(product, variants), Message("products.out") if is_out else None]
    notes = [label(options) if options else None, *notes]
    if not any(notes):
        return title(product)
    return Message("products.priced", product=title(product), price=Joined(notes, "products.pause"))


def choices_of(options: Options) -> Part:
    """Each option's values, in one clause."""
    each = [
        Message(
            "products.any_option" if _ANY_OPTION.fullmatch(name) else "products.option",
            name=name,
            values=Series(values),
        )
        for name, values in options.items()
    ]
    return Joined(each, "products.semicolon")


def fact_words(fact: Fact) -> Part:
    text = re.sub(r"(?<=[\u3400-\u9fff]) +(?=[\u3400-\u9fff])", "，", fact.text.strip(" .。"))
    value = Series(fact.values, "products.or") if fact.values else Verbatim(text)
    if not fact.name:
        return value
    key = "products.labelled" if _is_a_phrase(fact) else "products.attribute"
    return Message(key, name=fact.name.lower() if fact.name.istitle() else fact.name, value=value)


def _is_a_phrase(fact: Fact) -> bool:
    return bool(_NO_SUBJECT.search(fact.name)) or is_yes(fact.text) or is_no(fact.text)


def also(facts: Sequence[Fact]) -> Part:
    """The same, after a sentence that has named the product."""
    return Message("products.fact.also", facts=Joined([*map(fact_words, facts)], "products.semicolon"))


def quoted(product: Product, facts: Sequence[Fact]) -> Part:
    """What the shop wrote, as the shop's."""
    if facts[0].is_of_title:
        return Message("products.fact.title", product=title(product), facts=facts[0].text)
    facts = [fact for fact in facts if not fact.is_of_title]  # The reply names it anyway.
    key = (
        "products.fact.attributes"
        if all(fact.name and not _is_a_phrase(fact) for fact in facts)
        else "products.fact.written"
    )
    return Message(key, product=title(product), facts=Joined([*map(fact_words, facts)], "products.semicolon"))


@dataclass(frozen=True)
class Offer:
    """A promotion's terms, with its name and its last day."""

    promotion: Promotion
    currency: str

    def words(self, locale: Locale) -> str:
        offer = self.promotion

        def said(key: str, is_so: object, **values: object) -> str:
            return locale.text(f"products.offer.{key}", **values) if is_so else ""

        percent = offer.percent_off or Decimal(0)
        rate = 10 - percent / 10 if locale.language == "zh" else percent  # 8折 is 20% off
        gives = [
            said("off", offer.off, amount=self._money(offer.off)),
            said("percent", percent, rate=f"{rate.normalize():f}"),
            said("gift", offer.gift, gift=offer.gift),
            said("free_postage", offer.free_postage),
        ]
        terms = locale.text(
            "products.offer.terms",
            gives=Listed([*filter(None, gives)]),
            goods=said("goods", offer.products, goods=Listed(offer.products)),
            spend=said("every" if offer.repeats else "spend", offer.spend, amount=self._money(offer.spend)),
            quantity=said("quantity", offer.quantity > 1, count=offer.quantity),
        )
        notes = [
            said("except", offer.except_products, goods=Listed(offer.except_products)),
            said("code", offer.code, code=offer.code),
            said("until", offer.ends, day=offer.ends),
        ]
        whole = Joined([terms, *notes], "products.pause").words(locale)
        return said("named", offer.name, name=offer.name, terms=whole) or whole

    def _money(self, amount: Decimal | None) -> Money:
        return Money(to_minor_units(amount or Decimal(0), self.currency), self.currency)
