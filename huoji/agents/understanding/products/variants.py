"""Which of a product's variants a buyer means: 灰的, "in medium", "the 6ft one"."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from string import digits

from huoji.agents.understanding.products.text import Text, scan
from huoji.agents.understanding.products.thesaurus import COLOUR, is_idea, thesaurus
from huoji.shop.products.model import Product, Variant
from huoji.shop.products.option_values import is_colour, is_letter_size, is_size, names_colour, names_size
from huoji.shop.products.sizes.chart import label_key
from huoji.text.normalizing import is_chinese, normalize

Options = Mapping[str, Sequence[str]]
"""The values that would do, by option."""

_SIZE = re.compile(
    r"(?<![a-z\d'])(?:(?:\dx|x{0,5}|extra[- ]|x{1,3}-)(?:small|medium|med|large)"
    r"|(?:\dx|x{0,5})[sl]|m)(?![a-z\d'])"
    r"[码号]?|[加特]?[大中小][码号]|(?<![\d.])\d{1,3}(?:\.5)? ?码|(?<=size )\d{1,3}(?:\.5)?(?![\d.])"
)
_BARE_SIZE = re.compile(r"(?<![\d.])\d\d(?=的|有|号)|(?:(?<=in a )|(?<=in an ))\d\d?(?:\.5)?(?![\d.a-z])")
_AGES = re.compile(r"\d+ ?[-–] ?\d+ ?(?:[ym]\b|yrs?|years?|months?|岁|个月)", re.IGNORECASE)
NEAR_SIZE = 6
_BECOMES = re.compile(r"[变发泛]$|\b(?:turns?|go(?:es)?|fades?)\b(?: \w+){0,2} $")
_DENIED = re.compile(
    r"(?:不要|不想要|不是|除了|不带|\b(?:not|no|non|without|instead of|except|than)(?: the| an?| in)?)[ -]?$"
)
_COUNTS = re.compile(r" ?(?:[个件只条双盒罐包瓶袋套本份箱台支张元块岁天]|of\b|x\b|dollars|bucks|for\b)")
_MAGNITUDE = re.compile(
    r"(?<![多加太])(?:(?P<large>[大长])|(?P<middle>中)|[小短])(?:[瓶包罐盒袋份桶号]|容量|规格|尺寸|一?点?的)"
    r"|(?<!how )(?<!too )\b(?:(?P<larger>(?:big|large)(?:g?e?r|g?e?st)?|long(?:er|est)|long(?= one))"
    r"|(?P<medium>middle|medium|mid)|(?:small|little)(?:er|est)?|short(?:er|est)|short(?= one))\b(?! enough)"
    r"(?: (?:one|bottle|bag|pack|jar|tin|tub|boxe?|size)s?\b)?"
)
_KINDS_OF_VALUE = {"?材质", "?味道", "?金属", "?实木", "?装帧", "?连接"}
_WHOLE, _SAME_IDEA, _PART, _SAME_FAMILY = 4, 3, 2, 1


@dataclass(frozen=True)
class Selection:
    product: Product
    options: Options = field(default_factory=dict)
    said: frozenset[str] = frozenset()
    """The options that this message gave. The others were carried over."""
    lacking: Mapping[str, str] = field(default_factory=dict)
    """What they asked for and it does not come in, by option. That is "" if it has no such option."""
    used: frozenset[int] = frozenset()
    """The tokens that said all this."""
    listed: Options = field(default_factory=dict)
    """The values that were each said by words of their own, in the order in which they were said."""

    @property
    def variants(self) -> list[Variant]:
        return variants_with(self.product, self.options)

    @property
    def variant(self) -> Variant | None:
        """The one that is meant, if that is settled."""
        variants = self.variants
        return variants[0] if len(variants) == 1 and not self.lacking else None

    @property
    def is_sold_out(self) -> bool:
        return {each.availability for each in self.variants} == {"sold_out"}

    @property
    def open_options(self) -> dict[str, list[str]]:
        """Those in which the variants that are left still differ."""
        return {name: values for name, values in values_of(self.variants).items() if len(values) > 1}


@dataclass(frozen=True)
class _Match:
    option: str
    value: str
    tokens: frozenset[int]
    strength: int


def variants_with(product: Product, options: Options) -> list[Variant]:
    return [
        variant
        for variant in product.variants
        if all(variant.options.get(name) in values for name, values in options.items())
    ]


def values_of(variants: Sequence[Variant]) -> dict[str, list[str]]:
    return Product(name="", currency="", variants=tuple(variants)).options


def packs_for(selection: Selection) -> tuple[Selection, int] | None:
    """A weight or a volume that it does not come in, as so many of its largest pack that divides it."""
    for name, wanted in selection.lacking.items():
        amounts = {value: _amount(value) for value in (wanted, *selection.product.options.get(name, ()))}
        whole, unit = amounts.pop(wanted)
        sizes = {
            size: value
            for value, (size, own) in amounts.items()
            if size and own == unit and whole % size == 0
        }
        if sizes and len(selection.lacking) == 1:
            options = {**selection.options, name: [sizes[max(sizes)]]}
            return Selection(selection.product, options), int(whole // max(sizes))
    return None


def _amount(value: str) -> tuple[float, str]:
    figures = [token for token in scan(value).tokens if token.number]
    if len(figures) != 1 or figures[0].unit not in ("g", "ml", "lb", "oz"):
        return 0, ""
    return float(figures[0].key.removesuffix(figures[0].unit)), figures[0].unit


def is_yes(value: str) -> bool:
    return normalize(value) in ("yes", "true", "是", "有", "支持")


def is_no(value: str) -> bool:
    return normalize(value) in ("no", "none", "false", "否", "无", "不支持")


def size_option(product: Product) -> str | None:
    """By its values first, since a shop may keep colours or weights under "Size"."""
    options = product.options
    sized = [name for name, values in options.items() if any(is_size(label_key(each)) for each in values)]
    lettered = (name for name in sized if any(is_letter_size(label_key(each)) for each in options[name]))
    numbered = (
        name
        for name in sized
        if all(re.fullmatch(r"[1-4]\d(\.5)?", label_key(each)) for each in options[name])
    )
    by_age = (name for name, values in options.items() if names_size(name) and all(map(_AGES.match, values)))
    return next(chain(filter(names_size, sized), lettered, numbered, by_age), None)


def colour_options(product: Product) -> list[str]:
    return [
        name
        for name, values in product.options.items()
        if names_colour(name) or 2 * sum(map(is_colour, values)) >= len(values)
    ]


def main_option(product: Product) -> str | None:
    """The one in which its variants differ other than by colour or by who wears them."""
    plain = {*colour_options(product), size_option(product)}
    return next((name for name, values in product.options.items() if values[1:] and name not in plain), None)


def select(
    words: str | Text, product: Product, earlier: Options | None = None, *, skip: Collection[int] = ()
) -> Selection:
    """What the words say replaces the same option in `earlier`. Tokens in `skip` mean something else."""
    text = scan(words) if isinstance(words, str) else words
    matches = _best([m for m in _matches(text, product) if m.tokens.isdisjoint(skip)], text)
    said: dict[str, list[str]] = {}
    for name, values in product.options.items():
        own = [match for match in matches if match.option == name]
        denied = {
            m.value for m in own if _DENIED.search(text.before(min(m.tokens))) and not _is_flag(m.value)
        }
        wanted = {match.value for match in own} - denied or (set(values) - denied if denied else set())
        if wanted:
            said[name] = [value for value in values if value in wanted]
    used = {at for match in matches for at in match.tokens}
    lacking = {}
    for name, tokens in _unoffered(text, product):
        if tokens.isdisjoint({*used, *skip}) and name not in said:
            lacking[name] = text.said(range(min(tokens), max(tokens) + 1))
            used |= tokens
    for name in (*said, *lacking):  # the RAM of "32GB RAM"
        used |= {at for at, key in enumerate(text.keys) if key in scan(name).keys and at not in skip}
    used |= {at - 1 for at in used if at and text.keys[at - 1] == "age"}  # It names a child's size.
    options = dict(said)
    for name, kept in (earlier or {}).items():
        if name not in said and name not in lacking and variants_with(product, {**options, name: kept}):
            options[name] = list(kept)
    in_order = {min(m.tokens): m for m in sorted(matches, key=lambda m: min(m.tokens))}.values()
    listed = {
        name: [*dict.fromkeys(m.value for m in in_order if m.option == name and m.value in said[name])]
        for name in said
    }
    return Selection(product, options, frozenset(said), lacking, frozenset(used), listed)


def _is_flag(value: str) -> bool:
    return is_yes(value) or is_no(value)


def _sizes(text: Text) -> Iterator[tuple[str, frozenset[int]]]:
    for found in _SIZE.finditer(text.plain):
        tokens = frozenset(text.within(found))
        if tokens and not any(text.tokens[at].unit for at in tokens):
            yield label_key(found[0]), tokens


def _matches(text: Text, product: Product) -> Iterator[_Match]:
    colours, sizes = colour_options(product), list(_sizes(text))
    for name, values in product.options.items():
        shared = (
            frozenset.intersection(*(scan(value).offered for value in values)) if values[1:] else frozenset()
        )
        yield from _by_magnitude(text, product, name)
        for value in values:
            if _is_flag(value):
                yield from _flag(text, name, value)
                continue
            key = label_key(value)
            first = label_key(re.split(r"[ /(【\[]|建议|适合", normalize(value))[0])
            yield from (_Match(name, value, at, _WHOLE) for size, at in sizes if size in (key, first))
            if not is_letter_size(key):
                found = _value(text, scan(value), shared, is_a_colour=name in colours)
                yield from (_Match(name, value, tokens, strength) for tokens, strength in found)


def _by_magnitude(text: Text, product: Product, name: str) -> Iterator[_Match]:
    """大瓶的, "the smaller one"."""
    values = product.options[name]
    sizes = _magnitudes(product, name) if _MAGNITUDE.search(text.plain) else []
    is_graded = len(set(sizes)) == len(values) > 1
    for found in _MAGNITUDE.finditer(text.plain) if is_graded else ():
        is_middle = found["middle"] or found["medium"]
        place = 1 if is_middle else -1 if found["large"] or found["larger"] else 0
        if len(sizes) == 3 or not is_middle:
            # A value that has the very word comes first: 大果, before the larger box.
            yield _Match(
                name, values[sizes.index(sorted(sizes)[place])], frozenset(text.within(found)), _SAME_FAMILY
            )


def _magnitudes(product: Product, name: str) -> list[float]:
    """Of an option's values: their figures if these have one unit, or else the prices of its sizes."""
    values = product.options[name]
    figures = [next((token for token in scan(value).tokens if token.unit), None) for value in values]
    if all(figures) and len({each.unit for each in figures if each}) == 1:
        return [float(each.key.removesuffix(each.unit)) for each in figures if each]
    is_of_size = names_size(name) or (name == "规格" and all(re.search(r"\d", each) for each in values))
    prices = (
        [each.price or 0 for each in product.variants if each.options.get(name) == value] for value in values
    )
    return [*map(min, prices)] if is_of_size else []


def _flag(text: Text, name: str, value: str) -> Iterator[_Match]:
    """An option that is a yes or a no is chosen by its name: "the waterproof one"."""
    named = scan(name)
    keys = {term.key for term in named.terms if len(term.span) == len(named.keys)}
    spans = [term.span for term in text.terms if term.key in keys] or _occurrences(text, named)
    for span in spans[:1]:
        if bool(_DENIED.search(text.before(span.start))) == is_no(value):
            yield _Match(name, value, frozenset(span), _WHOLE)


def _occurrences(text: Text, value: Text) -> list[range]:
    length = len(value.keys)
    starts = (at for at in range(len(text.keys)) if length and text.keys[at : at + length] == value.keys)
    return [range(at, at + length) for at in starts]


def _value(
    text: Text, value: Text, shared: frozenset[str], *, is_a_colour: bool
) -> Iterator[tuple[frozenset[int], int]]:
    """`shared` is what all the option's values have, which tells none from another."""
    for span in _occurrences(text, value):
        if not (_is_a_count(text, span[-1]) and len(span) == 1) and not text.fillers.issuperset(span):
            yield frozenset(span), _WHOLE
    own = {term.key for term in value.ideas if len(term.span) == len(value.keys)}
    parts: set[int] = set()
    for term in text.terms:
        if (
            term.key[0] == COLOUR
            and text.said(term.span)[1:] == "色"
            and text.keys[term.span.start] in value.keys
        ):
            yield frozenset(term.span), _SAME_FAMILY  # 樱花粉 is a 粉色
        if term.key[0] == COLOUR and not is_a_colour:
            continue
        if term.key in own:
            yield frozenset(term.span), _SAME_IDEA
        elif term.key[0] == COLOUR and term.key in value.offered:
            yield frozenset(term.span), _SAME_FAMILY
        elif (
            term.key in value.offered and term.key not in shared and _tells(text, term.key, term.span, value)
        ):
            parts.update(term.span)
    if len(value.keys) == 2 and is_chinese(first := value.keys[0]):  # 粉的 for 粉色, and 熟的 for 熟茶
        starts = (at for at, key in enumerate(text.keys) if text.keys[at : at + 2] == [first, "的"])
        yield from ((frozenset((at, at + 1)), _PART) for at in starts)
    numbers = {token.number: token.unit for token in value.tokens if token.number is not None}
    for at, token in enumerate(text.tokens):
        is_bare = token.number in numbers and not (token.unit and any(numbers.values()))
        if is_bare and token.key not in shared and not _is_a_count(text, at):
            parts.add(at)
    if parts:
        yield frozenset(parts), _PART


def _tells(text: Text, key: str, span: range, value: Text) -> bool:
    if is_idea(key):
        return any(term.key == key for term in value.ideas)
    if key[0].isdigit() and len(span) > 1:  # 5包, where the value has just that
        return True
    if text.fillers.intersection(span) or _is_a_count(text, span[-1]):
        return False
    return (
        len(key) > 1
        or (key.isascii() and key.isalpha() and is_chinese(value.plain[-1]))
        or (is_chinese(key) and text.after(span[-1]).startswith(("的", "色", "款")))
    )


def _is_a_count(text: Text, at: int) -> bool:
    token = text.tokens[at]
    if token.number is None or token.unit:
        return False
    return bool(_COUNTS.match(text.after(at))) or text.before(at).endswith(("$", "¥", "£", "€"))


def _best(matches: Sequence[_Match], text: Text) -> list[_Match]:
    """Each token goes to the values that explain most, and to the option that is named beside it."""

    def rank(match: _Match) -> tuple[int, int, bool]:
        beside = {
            text.keys[at] for at in (min(match.tokens) - 1, max(match.tokens) + 1) if 0 <= at < len(text.keys)
        }
        return len(match.tokens), match.strength, not beside.isdisjoint(scan(match.option).keys[:1])

    chosen: list[_Match] = []
    for match in sorted(matches, key=rank, reverse=True):
        rivals = [each for each in chosen if each.tokens & match.tokens]
        if all(each.option == match.option and rank(each) == rank(match) for each in rivals):
            chosen.append(match)
    # Beside a value that is said in full, a stray word of another is no second wish.
    whole = {match.option for match in chosen if match.strength == _WHOLE and len(match.tokens) > 1}
    return [m for m in chosen if m.strength != _PART or m.option not in whole or _has_figure(text, m.tokens)]


def _has_figure(text: Text, tokens: frozenset[int]) -> bool:
    return any(text.tokens[at].number is not None for at in tokens)


def _unoffered(text: Text, product: Product) -> Iterator[tuple[str, frozenset[int]]]:
    """Words that look like a value of one of the product's options."""
    written = scan(f"{product.name} {product.description} {' '.join(product.attributes.values())}").offered
    for term in text.colours:
        # The white of "flat white" asks for no colour of a coffee.
        is_asked = text.before(term.span.start).endswith("in ") or is_chinese(text.keys[term.span.start])
        is_an_effect = _BECOMES.search(text.before(term.span.start))
        if term.key not in written and not is_an_effect and (is_asked or colour_options(product)):
            yield next(iter(colour_options(product)), ""), frozenset(term.span)
    if sized := size_option(product):
        yield from ((sized, tokens) for _, tokens in _sizes(text))
        numbers = [
            each.number for value in product.options[sized] for each in scan(value).tokens if each.number
        ]
        for found in _BARE_SIZE.finditer(text.plain):
            if any(abs(float(found[0]) - number) <= NEAR_SIZE for number in numbers):
                yield sized, frozenset(text.within(found))
    for name, values in product.options.items():
        units = {token.unit for value in values for token in scan(value).tokens if token.unit}
        series = {key.rstrip(digits) for value in values for key in scan(value).keys if key[-1].isdigit()} - {
            ""
        }
        for at, token in enumerate(text.tokens):
            is_alike = token.unit in units or (token.key[-1].isdigit() and token.key.rstrip(digits) in series)
            if is_alike and token.key not in written:
                yield name, frozenset([at])
        # Silk, where the option's values are cotton and linen.
        kinds = [{p for term in scan(value).ideas for p in thesaurus().parents(term.key)} for value in values]
        for term in text.ideas if values[1:] else ():
            if (
                term.key not in written
                and thesaurus().parents(term.key) & set.intersection(*kinds) & _KINDS_OF_VALUE
            ):
                yield name, frozenset(term.span)
