"""What each column of a product sheet holds, judged by its header."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from huoji.files.tables import label
from huoji.integrations.product_files.headers import FIELDS
from huoji.integrations.product_files.privacy import is_private
from huoji.shop.products.option_values import is_letter_size
from huoji.shop.products.options import ProductOptions
from huoji.text.normalizing import simplify

_PRICES = ("price", "sale_price", "list_price")
_OPTION = re.compile(
    "(可选|商品|产品|销售|sku|available)?(颜色(分类)?|色号|花色|配色|尺码|码数|鞋码|尺寸|大小|规格(名称"
    "|型号|值)?|口味|款式|套餐|版本|属性"
    r"|colou?r(way)?s?|sizes?|shades?|flavou?rs?|scents?|variants?|variations?|options?)(available|options?"
    r"|name|\d)?"
)
_NAMED_OPTION = re.compile(r"(?:option|attribute|variation|属性|规格|选项)(\d+)(name|values?|名称|名|值)")
_IGNORED = re.compile(
    "序号|行号|no|sn|row|index|unnamed\\d*|column\\d+|(创建|更新|修改|上架|录入|盘点)(时间|日期)"
    "|(created|updated|modified)(at|on)?|last(updated|modified)|.*(barcode|条码|条形码).*"
)
_LOOKS = {
    "name": re.compile("(?!规格|分类|类目|品牌|店铺|姓|category|brand|shop|option).+(名|名称|name)"),
    "price": re.compile("(price|sellingprice|retailprice|售价|价格|零售价|单价|销售价).+|.+(售价|价格)"),
    "stock": re.compile(
        "(?!期初|锁定|在途|占用).*(库存|结存)(数量|数|量)?.?|(stock|inventory|qty|quantity)(left|remaining"
        "|units|pcs)"
    ),
}
_BOOKKEEPING = re.compile(
    "库存|结存|入库|出库|在途|金额|^stock(?!ing)|inventory|qty|incoming|committed|^total"
)
_ORDER_HEADERS = re.compile(
    "订单(号|编号|状态)|order(id|no|number|status|date)|financialstatus|收货人.*|买家会员名"
)
_BRACKETED = re.compile(r"\s*[(\[【]([^)\]】]*)[)\]】]|\s*/\s*(元|件|个)$|\s+([$£€¥]|USD|EUR|GBP|CNY|RMB)$")
_METAFIELD = re.compile(r"(.+?) \((?:product|variant)\.metafields\.(?!mm-google|shopify--)")
_EXPORT_ATTRIBUTE = re.compile(
    "(weight|length|width|height|重量|长度|宽度|高度)(?!unit|value).{0,4}|brands?|品牌"
)


@dataclass
class Columns:
    titles: Sequence[str]
    fields: dict[str, list[int]] = field(default_factory=dict)
    """With several columns for a field, a row's first filled one counts."""
    options: dict[int, str] = field(default_factory=dict)
    named_options: list[tuple[int, int]] = field(default_factory=list)
    """Pairs of columns, of which one has an option's name and the other its value."""
    sizes: dict[int, str] = field(default_factory=dict)
    """Columns that each hold the stock of one size."""
    attributes: dict[int, str] = field(default_factory=dict)
    private: list[str] = field(default_factory=list)
    price_unit: str = ""
    """What a price's header has in brackets, which may be a currency."""
    is_shopify: bool = False
    is_woocommerce: bool = False

    @property
    def has_price(self) -> bool:
        return not self.fields.keys().isdisjoint(_PRICES)

    @property
    def has_stock(self) -> bool:
        return bool(self.sizes) or "stock" in self.fields or "availability" in self.fields

    @property
    def is_readable(self) -> bool:
        """Whether the rows name products, and say something of them."""
        if is_order_header(self.titles):
            return False
        if self.has_price or self.has_stock:
            return "name" in self.fields or "sku" in self.fields
        return "name" in self.fields and not self.fields.keys().isdisjoint(("sku", "description", "url"))


def is_order_header(titles: Sequence[str]) -> bool:
    return any(_ORDER_HEADERS.fullmatch(label(title)) for title in titles)


def columns_of(titles: Sequence[str], options: ProductOptions) -> Columns:
    columns = Columns(titles)
    labels = [_label(title) for title in titles]
    mapped = {label(title): each for each, title in options.columns.items()}
    columns.is_shopify = not {"handle", "urlhandle"}.isdisjoint(labels) and any(
        name in labels for name in ("option1name", "variantprice", "bodyhtml")
    )
    columns.is_woocommerce = not {"regularprice", "常规售价"}.isdisjoint(labels) and any(
        name in labels for name in ("parent", "父级", "visibilityincatalog", "instock", "attribute1name")
    )
    ranked: list[tuple[int, int, str]] = []
    pairs: dict[str, dict[bool, int]] = {}
    for index, (title, name) in enumerate(zip(titles, labels, strict=True)):
        known = FIELDS.get(name) or _bilingual_field(title)
        if label(title) in mapped:
            ranked.append((-1, index, mapped[label(title)]))
        elif is_private(title, options) and name != "continuesellingwhenoutofstock":
            columns.private.append(title)
        elif columns.is_woocommerce and name in ("type", "类型"):
            ranked.append((0, index, "kind"))
        elif known and known[0] not in options.columns:
            ranked.append((known[1], index, known[0]))
        elif numbered := _NAMED_OPTION.fullmatch(name):
            pairs.setdefault(numbered[1], {})[numbered[2] in ("name", "名称", "名")] = index
        elif columns.is_shopify or columns.is_woocommerce:
            if metafield := _METAFIELD.match(title):
                columns.attributes[index] = metafield[1]
            elif _EXPORT_ATTRIBUTE.fullmatch(name):
                columns.attributes[index] = title
        elif _OPTION.fullmatch(name):
            columns.options[index] = title
        elif is_letter_size(size := re.sub("库存$", "", title)) or re.fullmatch(r"\d{2,3}(\.5)?码?", size):
            columns.sizes[index] = size
        elif name and not _IGNORED.fullmatch(name):
            columns.attributes[index] = title
    for _, index, each in sorted(ranked):
        columns.fields.setdefault(each, []).append(index)
    for pair in pairs.values():
        if len(pair) == 2:
            columns.named_options.append((pair[True], pair[False]))
        elif False in pair:
            columns.options[pair[False]] = titles[pair[False]]
    _settle_unusual(columns, labels)
    _settle_prices(columns)
    return columns


def _settle_unusual(columns: Columns, labels: Sequence[str]) -> None:
    """A field with no usual header goes to a column that looks like one. Other counts are the shop's own."""
    for name, looks in _LOOKS.items():
        alike = [index for index in columns.attributes if looks.fullmatch(labels[index])]
        if name not in columns.fields and len(alike) == 1:
            columns.fields[name] = alike
            del columns.attributes[alike[0]]
    is_described = "description" in columns.fields and not (columns.is_shopify or columns.is_woocommerce)
    if "name" not in columns.fields and is_described and columns.has_price:
        columns.fields["name"] = columns.fields.pop("description")
    for index in [index for index in columns.attributes if _BOOKKEEPING.search(labels[index])]:
        columns.private.append(columns.attributes.pop(index))


def _settle_prices(columns: Columns) -> None:
    # Beside a selling price, a unit price is usually what the shop paid.
    best, *others = columns.fields.get("price") or [0]
    if others := [index for index in others if columns.titles[index] != columns.titles[best]]:
        columns.fields["price"] = [index for index in columns.fields["price"] if index not in others]
        columns.private += [columns.titles[index] for index in others]
    if "price" not in columns.fields and "list_price" in columns.fields:
        columns.fields["price"] = columns.fields.pop("list_price")
    for each in _PRICES:
        for index in columns.fields.get(each, ())[:1]:
            if unit := _BRACKETED.search(unicodedata.normalize("NFKC", columns.titles[index])):
                columns.price_unit = columns.price_unit or next(filter(None, unit.groups()), "")


@lru_cache(1024)
def _label(title: str) -> str:
    """`价格（元）` is 价格, but `Body (HTML)` and `Value(s)` keep what they have in brackets."""
    plain = simplify(title).replace("#", " no")
    return whole if (whole := label(plain)) in FIELDS else label(_BRACKETED.sub("", plain))


def _bilingual_field(title: str) -> tuple[str, int] | None:
    """Of a header such as `价格 Price`."""
    halves = {FIELDS.get(half, ("", 0))[0] for half in re.findall(r"[a-z]+|[^a-z]+", _label(title))}
    return (halves.pop(), 99) if len(halves) == 1 and "" not in halves else None
