"""The values in a product file's cells. Each function raises `ValueError` with the cause and the cure."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from bs4 import BeautifulSoup

from huoji.files.tables import label
from huoji.shop.money import BadAmount, parse_amount
from huoji.shop.products.model import Availability, availability_of
from huoji.text.normalizing import simplify

MAX_TEXT = 8000
MAX_FIGURE = 200
MAX_COUNT = 10**9
_NO_PRICE = re.compile(
    "面议|询价|待定|咨询|私聊|私信|暂无|未定|时价|tb[acd]|poa|call|ask|contact|request|quote|varies"
)
_FROM = re.compile(r"^(?:from|starting at|starts at)\s*(.+)|(.+?)\s*(?:起|\+|and up)$", re.IGNORECASE)
_PER_UNIT = re.compile(
    r"\s*(?:/\s*(\d*\s*[^\W\d]+)|(?:per|a) (\w+)|(each|ea\.?)|[一每]([^\W\d]))$", re.IGNORECASE
)
_RANGE_MARK = re.compile(r"(?<=[^\s(])\s*(?:[-~–—至到]|\bto\b)\s*")
_COUNT = re.compile(
    r"(?:仅?剩余?|现货|库存|大?约|~|only|about|approx\.?)?\s*(-?\d{1,3}(?:[,.' ]\d{3})+"
    r"|-?\d+)(?:[.,]0{1,2})?\s*([^\d.,]*)"
)
_STOCK_WORDS: dict[Availability, str] = {
    "preorder": "预售|预[订定]|订做|定做|定制|现做|preorder|backorder|madetoorder",
    "sold_out": "[无没缺断]现?货|售[罄完空]|卖[完光]|补货中|待补货|暂[无缺]|无库存|没有|停产|outofstock"
    "|soldout|nostock|notinstock|unavailable|notavailable|comingsoon|discontinued|^(无|否|缺|no|n|false|out"
    "|oos|none)$",
    "few_left": "少量|紧张|不多|不足|low|few|limited|last|^少$",
    "in_stock": "有货|现货|充足|大量|不限|无限|instock|available|plenty|lots|unlimited|^(有|是|多|足|yes|y"
    "|true|ok|high)$",
    "unknown": "未知|待定|待确认|咨询|unknown|tb[acd]|ask|call",
}
_YES = re.compile("1|true|yes|y|是|on|continue|notify|allow")
_NO = re.compile("0|false|no|n|否|off|deny")
_UNPUBLISHED = re.compile(
    "下架|[未待不]上架|[未待不]发布|草稿|停售|停产|仓库中|隐藏|删除|审核|禁用|停用|不卖|draft|archived"
    "|inactive|unpublished|unlisted|hidden|private|disabled|discontinued|deleted|pending|retired|notforsale"
    "|notpublished|notactive|trash|offline"
)
_PUBLISHED = re.compile(
    "上架|在售|出售中|销售中|售卖中|正常|启用|发布|新品|热[卖销]|清仓|active|publish|live|enabled|sale"
    "|visible|new|online|clearance|listed"
)
_LINK = re.compile(r"https?://[^\s,，;；|<>\"]+")
_BLOCKS = ["p", "div", "li", "br", "tr", "h1", "h2", "h3", "h4", "h5", "h6"]


class Price(NamedTuple):
    amount: int | None
    to: int | None = None
    unit: str = ""
    """What the price is for, as in 29.9元/盒."""


@lru_cache(4096)
def price(text: str, currency: str) -> Price:
    written = unicodedata.normalize("NFKC", text[:MAX_FIGURE]).strip()
    if not any(map(str.isdigit, written)):
        if label(written) in ("free", "免费"):
            return Price(0)
        if _NO_PRICE.search(label(written)):
            return Price(None)
    unit = ""
    if per := _PER_UNIT.search(written):
        written, unit = written[: per.start()], per[1] or per[2] or per[4] or ""
    try:
        if start := _FROM.fullmatch(written):
            amount = parse_amount(start[1] or start[2], currency)
            return Price(amount, amount, unit)
        if len(ends := _RANGE_MARK.split(written)) == 2:
            low, high = (parse_amount(end, currency) for end in ends)
            if low > high:
                raise BadAmount(f"{text!r} is a range that begins above its end")
            return Price(low, high if high > low else None, unit)
        return Price(parse_amount(written, currency), None, unit)
    except BadAmount as error:
        raise ValueError(f"the price {error}") from error


@lru_cache(4096)
def stock(text: str) -> tuple[int | None, Availability]:
    written = simplify(text[:MAX_FIGURE]).strip().lower()
    if re.fullmatch(r"[1-9]\d*\s*(\+|多|以上)|(>|over|more than)\s*\d+|[✓✔√]", written):
        return None, "in_stock"
    if re.fullmatch(r"[✗✘×x]", written):
        return None, "sold_out"
    if re.fullmatch(r"<\s*\d+", written):
        return None, "few_left"
    said = stock_word(written)
    if said != "preorder" and (counted := _COUNT.fullmatch(re.sub(r"\s*\(.*\)$", "", written))):
        # A negative count is goods that were oversold.
        count = 0 if counted[1].startswith("-") else int(re.sub(r"\D", "", counted[1])[:12])
        if count <= MAX_COUNT:
            return count, availability_of(count)
    if said:
        return None, said
    if re.fullmatch(r"\d+\.\d+\s*\D*", written) and re.search("[1-9]", written):
        return None, "in_stock"  # goods that are sold by weight or length
    raise ValueError(f"the stock {text[:40]!r} is not a count, or words such as in stock or sold out")


def stock_word(text: str) -> Availability | None:
    name = label(simplify(text))
    return next((level for level, words in _STOCK_WORDS.items() if re.search(words, name)), None)


def is_yes(text: str) -> bool:
    return (not text.startswith("-") and bool(_YES.fullmatch(label(text)))) or text in ("✓", "✔", "√")


def is_no(text: str) -> bool:
    return bool(_NO.fullmatch(label(text))) or text in ("✗", "✘", "×")


def says_unpublished(text: str) -> bool:
    return bool(_UNPUBLISHED.search(label(simplify(text))))


@lru_cache(256)
def is_published(status: str) -> bool:
    """An unknown word is refused, since it might mean a draft."""
    name = label(simplify(status))
    if status.startswith("-") or is_no(status) or says_unpublished(status):
        return False
    if is_yes(status) or _PUBLISHED.search(name) or stock_word(status):
        return True
    raise ValueError(
        f"the status {status[:40]!r} is unknown: write active or draft (在售 or 下架), or rename the column"
    )


def link(text: str) -> str:
    """The first web address in the cell. A picture's file name is of no use to a customer."""
    found = _LINK.search("https://" + text if text.startswith("www.") else text)
    return found[0] if found and len(found[0]) <= 2000 else ""


def plain_text(text: str) -> str:
    """A description without its HTML. A table keeps its rows, as `| a | b |`."""
    text = text[: MAX_TEXT * 10].replace("\\n", "\n")
    if re.search(r"</?[a-zA-Z][^<>]*>|&#?\w+;", text):
        soup = BeautifulSoup(f"<div>{text}</div>", "lxml")
        for tag in soup(["script", "style", "del", "s"]):
            tag.decompose()
        for row in soup("tr"):
            cells = (" ".join(cell.get_text(" ").split()) for cell in row(["td", "th"]))
            row.string = f"| {' | '.join(cells)} |"
        for tag in soup(_BLOCKS):
            tag.insert_before("\n")
            tag.insert_after("\n")
        text = soup.get_text()
    return "\n".join(filter(None, (" ".join(line.split()) for line in text.splitlines())))[:MAX_TEXT]
