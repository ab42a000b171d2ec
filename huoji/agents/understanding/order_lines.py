"""Which of an order's lines a phrase names, and how many units."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from huoji.agents.understanding import cues, goods
from huoji.shop.orders.balances import LineBalance
from huoji.shop.products.option_values import size_key
from huoji.text.normalizing import is_chinese, normalize, runs

_NUMBERS = {
    word: number
    for words in ("一 二 三 四 五 六 七 八 九 十", "one two three four five six seven eight nine ten")
    for number, word in enumerate(words.split(), 1)
} | {"两": 2, "俩": 2, "single": 1, "couple": 2}
_ZH = r"(?:[一两二三四五六七八九十]|(?<![\d.])\d{1,3} ?)"
_EN = r"(?:one|two|three|four|five|six|seven|eight|nine|ten|single|couple|(?<![#$£€¥.-])\d{1,3})"
_UNIT = "(?!件套)[个件只条双盒罐包瓶袋套本支台张把份根副顶]"
# How many were bought, which is not how many are meant.
_OUT_OF = re.compile(
    rf"(?:(?<!多)[买拍订]了|[买拍订]的|(?<!只)收到[了的]|共)({_ZH}){_UNIT}|({_ZH}){_UNIT}(?=\w{{0,6}}?(?:里|中|[碎坏破裂]了{_ZH}|有{_ZH}))"
    rf"|\b(?:of|ordered|bought|purchased) (?:the |my |these |those )?({_EN})\b"
)
_COUNT = re.compile(
    rf"(?<![第这那哪统])({_ZH})(?:{_UNIT})|(俩)|(?<![a-z])[x×*] ?(\d{{1,3}})\b"
    rf"|(?<!size )(?<!order )(?<!\d-)\b({_EN})\b(?![.:/%-]\d"
    r"| ?(?:days?|weeks?|months?|years?|hours?|minutes?|times?|sizes?|dollars?|bucks|ft|cm|inch|miles?|k\b))"
)
_ONE_AS_PRONOUN = re.compile(
    r"\b(?:the|that|this|which)(?: \w+){0,2} one\b(?! of)|的那一?(?:个|只|件)|\ban? (?=_)"
)
_IDENTIFIER = re.compile(
    r"#\w+|[!-~]+@[!-~]+|(?<![a-z\d])(?!\d\d-\d\d(?![\d-]))[a-z]*(?:-?\d){4,}(?![\da-z毫克瓦元块]|\.\d)"
    r"|\b(?!size)[a-z]+-\d+\b",
    re.ASCII,
)
_PURPOSE = re.compile(
    r"(?<!refund )(?<!back )(?<!money )\bfor (?:my|our|his|her) \w+"
    r"|\b(?:my|our) \w+(?= (?:hates|won't|doesn't like|likes))"
)
_REPLACEMENT = re.compile(
    r"(?<=[换改])(?:[成为个]|一[个件条双])?(?:(?![和跟]|还有)[\w ])*?(?:[色码号]|新的|[a-z\d]+)"
    r"|\b(?:for|to|with) (?:an? |the |size |one in )(?:(?!and\b)[\w.']+ ?)+"
)
_NOT_AS_A_VERDICT = "(?<! is )(?<! are )(?<! was )(?<! were )"  # a pen with a Fine nib "is fine"
_CHEAPER, _DEARER = (
    re.compile(r"便宜的|\bcheape[rs]|less expensive"),
    re.compile(r"贵的|(?:more|most) expensive|\bpricier"),
)


@dataclass(frozen=True)
class Mention:
    lines: tuple[LineBalance, ...]
    """Several if the words fit them equally."""
    is_singular: bool = False
    """As in "the bowl", which does not say how many of three."""
    is_clear: bool = True
    """False where only a part of a word, or a more general one, fits."""
    by_its_noun: bool = True
    """False for a word such as "dog" in "Dog Coat", which may be there for another reason."""


def without_numbers(text: str) -> str:
    """Normalized, and without order numbers, phone numbers and e-mail addresses."""
    return _IDENTIFIER.sub(" ", normalize(text))


def without_replacement(text: str) -> str:
    """What is wanted in an exchange names nothing that was bought."""
    return _REPLACEMENT.sub(" ", text) if cues.has("swaps", text) else text


def without_names(text: str, lines: Sequence[LineBalance]) -> str:
    """So that 12块 in a variant is not a sum, and "stainless" in a name is not a stain."""
    plain = normalize(text)
    own = {word for line in lines for word in normalize(f"{line.name} {line.variant}").split()}
    for word in sorted(own, key=len, reverse=True):
        if len(word) > 2 and not word.isdigit():
            plain = re.sub(rf"{_NOT_AS_A_VERDICT}(?<![a-z\d]){re.escape(word)}(?![a-z])", "_", plain)
    return plain


def count_in(text: str) -> int | None:
    """The last count of units, other than of how many were bought."""
    plain = _OUT_OF.sub(" ", text)
    found = [*_COUNT.finditer(_ONE_AS_PRONOUN.sub(" ", plain))]
    # Beside 一个, a bare figure is a price or a size.
    counts = [_number(each) for each in [each for each in found if not each[4]] or found]
    return counts[-1] if counts else 1 if _ONE_AS_PRONOUN.search(plain) else None


def total_in(text: str) -> int | None:
    """The three of "one of the three"."""
    return _number(found) if (found := _OUT_OF.search(text)) else None


def mentions_in(phrase: str, lines: Sequence[LineBalance]) -> list[Mention]:
    """Names come first. A variant or a price tells namesakes apart, or stands for a name."""
    phrase = _PURPOSE.sub(" ", phrase)
    by_sku = [line for line in lines if len(line.sku) > 3 and _has_word(phrase, normalize(line.sku))]
    if by_sku:
        return [Mention((line,)) for line in by_sku]
    fits = {word: best for word in goods.name_words(phrase) if (best := _best(lines, word))}
    groups: list[set[str]] = []
    for fitting in sorted(fits.values(), key=len):
        overlapping = next((group for group in groups if group & fitting), None)
        if overlapping is None:
            groups.append(set(fitting))
        else:
            overlapping &= fitting
    found = [_mention(phrase, [line for line in lines if line.key in group], fits) for group in groups]
    if nouns := [each for each in found if each.by_its_noun]:
        return nouns
    across = [line for line in lines if goods.likeness(phrase, line.name)] if not found else []
    described = _described(phrase, lines) if len(lines) > 1 else []
    return found or [Mention(tuple(each)) for each in (across or described,) if each]


def _mention(phrase: str, lines: list[LineBalance], fits: Iterable[str]) -> Mention:
    nouns = [(word, line) for word in fits for line in lines if _is_noun(word, line)]
    named = list({line.key: line for _, line in nouns}.values()) or lines
    is_singular = any(not is_chinese(word) and not re.search("[^s]s$", word) for word, _ in nouns)
    if len(named) > 1:
        named = _described(phrase, named) or named
    is_clear = any(goods.likeness(phrase, _name(line)) >= goods.CLEARLY for line in named)
    return Mention(tuple(named), is_singular, is_clear, bool(nouns))


def _best(lines: Sequence[LineBalance], word: str) -> set[str]:
    scores = {line.key: goods.word_likeness(word, _name(line)) or _by_category(word, line) for line in lines}
    best = max(scores.values(), default=0)
    return {key for key, score in scores.items() if score and score == best}


def _by_category(word: str, line: LineBalance) -> float:
    return goods.category_likeness(word, _name(line), line.category)


def _is_noun(word: str, line: LineBalance) -> bool:
    return goods.is_noun_of(word, _name(line)) or bool(_by_category(word, line))


def _name(line: LineBalance) -> str:
    return line.name.removesuffix(f" {line.variant}") if line.variant else line.name


def _described(phrase: str, lines: Sequence[LineBalance]) -> list[LineBalance]:
    """By variant, or as the cheaper or the dearer."""
    scores = [sum(_says_value(phrase, value) for value in runs(line.variant)) for line in lines]
    if any(scores):
        return [line for line, score in zip(lines, scores, strict=True) if score == max(scores)]
    prices = [line.paid / line.ordered for line in lines if line.paid is not None]
    if prices and (is_cheaper := bool(_CHEAPER.search(phrase))) != bool(_DEARER.search(phrase)):
        meant = min(prices) if is_cheaper else max(prices)
        return [line for line, price in zip(lines, prices, strict=True) if price == meant]
    return []


def _says_value(text: str, value: str) -> bool:
    """Whether normalized text names an option's value: 黑的 for 黑色, "large" or L码 for L."""
    value = normalize(value)
    if is_chinese(value):
        return value in text or (value.endswith("色") and bool(re.search(f"{value[:-1]}(?:的|$)", text)))
    if value in ("no", "yes", "none", "a", "i", "in", "one", "with", "and"):
        return False
    sizes = re.findall(
        r"(?<!too )(?<!bit )(?<![a-z\d'])(?:extra |x+-)?[a-z\d.]+(?![a-z\d'])|[加特]?[大中小](?=[码号])", text
    )
    spelled = size_key(value)
    is_size = spelled.isalpha() and any(size_key(each.rstrip(".")) == spelled for each in sizes)
    return is_size or (not spelled.isalpha() and _has_word(text.replace("码", " "), value.rstrip("码号")))


def _has_word(text: str, word: str) -> bool:
    spaced = " ?".join(map(re.escape, re.findall(r"[\d.]+|[^\d.\s]+", word)))
    return bool(word and re.search(rf"(?<![a-z\d]){spaced}(?![a-z\d])", text))


def _number(found: re.Match[str]) -> int:
    word = next(filter(None, found.groups())).strip()
    return _NUMBERS.get(word) or int(word)
