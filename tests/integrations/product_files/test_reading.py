import json
from datetime import UTC, datetime

import openpyxl
import pytest

from huoji.files import UnreadableFile
from huoji.integrations.product_files import values
from huoji.integrations.product_files.privacy import is_private
from huoji.integrations.product_files.reading import is_product_table, read_products
from huoji.shop.products.catalogue import Catalogue
from huoji.shop.products.options import ProductOptions
from tests.files.making import saved, workbook

SAVED = datetime(2026, 3, 1, tzinfo=UTC)


def read(data, name="goods.csv", currency="CNY", **options):
    data = data.encode() if isinstance(data, str) else data
    return read_products(name, data, ProductOptions(**options), currency=currency, zone=UTC, known_at=SAVED)


def sold(data, now=SAVED, **options):
    """What customers can buy: name, options, price, and the count or else the availability."""
    return [
        (product.name, each.label, each.price, each.availability if each.stock is None else each.stock)
        for product in Catalogue(read(data, **options).listing.products, now).products
        for each in product.variants
    ]


SHIRTS = [("衬衫", "白色 / S", 9900, 3), ("衬衫", "白色 / M", 9900, 0), ("衬衫", "蓝色 / S", 10900, 7)]


@pytest.mark.parametrize(
    "sheet",
    [
        "商品名称,颜色,尺码,价格,库存\n衬衫,白色,S,99,3\n衬衫,白色,M,99,0\n衬衫,蓝色,S,109,7",
        "品名,颜色分类,码数,售价（元）,库存/件\n衬衫,白色,S,99,3\n,,M,,0\n,蓝色,S,109,7\n合计,,,,10",
        "三月价目表\n\n名称;规格;单价;数量\n衬衫;白色/S;¥99;3件\n同上;白色 M;99元;0\n衬衫;S-蓝色;109.00;剩7",
        ""
        "宝贝标题,销售属性,一口价,库存\n衬衫,颜色:白色;尺码:S,99,3\n衬衫,颜色:白色;尺码:M,99,-2\n衬衫,颜色:蓝色;尺码:S,109,7",
        "商品 Product,颜色,价格 Price,S,M\n衬衫,白色,99,3,0\n衬衫,蓝色,109,7,",
        "商品名稱,顏色,尺碼,價格,庫存\n衬衫,白色,S,99,3\n衬衫,白色,M,99,0\n衬衫,蓝色,S,109,7\n注：价格含税",
        ""
        "衣服名称,颜色,尺码,店内售价,入库数量,期末库存\n衬衫,白色,S,99,9,3\n衬衫,白色,M,99,9,0\n衬衫,蓝色,S,109,9,7",
        "Description,Colour,Size,Price inc VAT,Stock (A),Stock "
        "(B)\n衬衫,白色,S,99,0,3\n,,M,,0,\n,蓝色,S,109,3,4",
        "Item #,Item,Colour,Size,Retail $,In stock\n1,衬衫,白色,S,99,约3\n2,,,M,,0 (due 5 "
        "May)\n3,,蓝色,S,109,7",
        ""
        "品名,颜色,尺码,价格,仓库,库存\n衬衫,白色,S,99,东,1\n衬衫,白色,S,99,西,2\n衬衫,白色,M,99,东,0\n衬衫,蓝色,S,109,东,7",
    ],
)
def test_one_catalogue_however_it_is_kept(sheet):
    assert sold(sheet) == SHIRTS


def test_merged_cells_and_a_header_of_two_rows():
    book = openpyxl.Workbook()
    rows = [["品名", "颜色", "售价", "库存", None], [None, None, None, "S", "M"], ["衬衫", "白色", 99, 3, 0]]
    for row in [*rows, [None, "蓝色", 109, 7]]:
        book.active.append(row)
    for cells in ("A1:A2", "B1:B2", "C1:C2", "D1:E1", "A3:A4"):
        book.active.merge_cells(cells)
    assert sold(saved(book), name="goods.xlsx") == SHIRTS


@pytest.mark.parametrize(
    ("colours", "sizes"),
    [("黑色、白色", "S、M、L"), ("黑色/白色", "S/M/L"), ("黑色 白色", "S M L"), ('"黑色, 白色"', "S-L")],
)
def test_lists_in_a_cell_give_every_variant_and_no_count(colours, sizes):
    found = sold(f"品名,颜色,尺码,价格,库存\n毛衣,{colours},{sizes},99,50")
    assert [row[1] for row in found] == [
        f"{colour} / {size}" for colour in ("黑色", "白色") for size in "SML"
    ]
    assert {row[3] for row in found} == {"in_stock"}


def test_numbered_shades_are_not_split_into_a_size_and_a_colour():
    (lipstick,) = read("品名,规格,价格\n唇膏,201 裸桃,50\n唇膏,202 砖红,50").listing.products
    assert lipstick.options == {"规格": ["201 裸桃", "202 砖红"]}


@pytest.mark.parametrize(
    ("rows", "labels"),
    [
        ("Hat,S/M,9\nHat,L/XL,9", ["S/M", "L/XL"]),
        ("Suit,165/88A,9", ["165/88A"]),
        ("Socks,36-40,9", ["36-40"]),
        ('Ink,"1,000 ml",9', ["1,000 ml"]),
        ("Hose,1/2 in,9", ["1/2 in"]),
        ("Tee,Extra Large,9", ["Extra Large"]),
        ('Tee,"M (100-115, tall)",9', ["M (100-115, tall)"]),
    ],
)
def test_one_value_is_not_taken_for_a_list(rows, labels):
    assert [row[1] for row in sold(f"Name,Size,Price\n{rows}")] == labels


def test_a_price_for_each_listed_value():
    assert sold("品名,规格,价格\n蜂蜜,250g/500g,39/69") == [
        ("蜂蜜", "250g", 3900, "unknown"),
        ("蜂蜜", "500g", 6900, "unknown"),
    ]


def test_a_column_that_tells_rows_apart_is_an_option_and_the_rest_are_attributes():
    (candle,) = read("Item,Wick,Wax,Price\nCandle,Wood,Soy,12\nCandle,Cotton,Soy,10").listing.products
    assert (candle.options, candle.attributes) == ({"Wick": ["Wood", "Cotton"]}, {"Wax": "Soy"})


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *[("59-89", (5900, 8900, "")), ("¥59 ~ ¥89", (5900, 8900, "")), ("59元起", (5900, 5900, ""))],
        *[("29.9元/盒", (2990, None, "盒")), ("1,299", (129900, None, "")), ("面议", (None, None, ""))],
    ],
)
def test_prices(text, expected):
    assert values.price(text, "CNY") == expected


@pytest.mark.parametrize(
    ("words", "level"),
    [
        ("有货|现货|充足|In Stock|yes|100+|✓|available", "in_stock"),
        ("无|缺货|没有货|暂时无货|已售罄|Out of stock|not available|no|0", "sold_out"),
        ("少量|库存紧张|Low stock|<5", "few_left"),
        ("预售|预售15天|Pre-order|backorder|made to order", "preorder"),
    ],
)
def test_stock_in_words(words, level):
    assert {word: values.stock(word)[1] for word in words.split("|")} == dict.fromkeys(
        words.split("|"), level
    )


def test_rows_that_only_look_like_totals_or_headings():
    rows = "SKU,Name,Price\nA,Total Care 250ml,9\n,Gift box,\nTotal: 2 items"
    assert [row[:3] for row in sold(rows)] == [("Total Care 250ml", "", 900), ("Gift box", "", None)]


def test_a_unit_price_beside_a_selling_price_is_private():
    file = read("品名,单价,售价,入库数量\n甲,31,,80")
    (product,) = file.listing.products
    assert (product.variants[0].price, product.attributes, file.private) == (None, {}, ["入库数量", "单价"])


def test_sale_and_list_prices():
    products = read("品名,原价,售价,活动价\n甲,199,159,129\n乙,199,159,0\n丙,199,,").listing.products
    prices = [(product.variants[0].price, product.variants[0].list_price) for product in products]
    assert prices == [(12900, 19900), (15900, 19900), (19900, None)]


def test_statuses_sheets_and_headings():
    header = ["品名", "售价", "状态"]
    data = workbook(
        茶叶=[header, ["龙井", 80, "在售"], ["碧螺春", 70, "已下架"], ["毛尖", 60, "售罄"]],
        Sheet2=[header, ["【茶具】"], ["茶壶", 120, None]],
        已下架=[header, ["旧茶盘", 50, None]],
        进货记录=[["品名", "单价"], ["龙井", 31]],
        说明=[["每周一更新"]],
    )
    file = read(data, "goods.xlsx")
    shown = Catalogue(file.listing.products, SAVED).products
    assert [(each.name, each.category, each.variants[0].availability) for each in shown] == [
        ("龙井", "茶叶", "unknown"),
        ("毛尖", "茶叶", "sold_out"),
        ("茶壶", "茶具", "unknown"),
    ]
    assert (file.private, file.unread_sheets, file.drafts) == (["进货记录"], ["说明"], 2)


PRIVATE = (
    "成本|成本价(元)|进价|進貨價|拿货价|供应商|供货商电话|毛利率|利润|批发价|内部备注|Cost|Cost per item"
    "|unit_cost|COGS|Vendor|Supplier SKU|Margin %|Markup|Wholesale Price|Purchase price|Internal notes"
    "|Staff notes|buyPrice"
)
PUBLIC = "材质|备注|保质期|内部尺寸|Shelf life|Costume size|Power source|Internal storage|Notes|Sold as|Brand"


def test_private_headers():
    options = ProductOptions()
    assert [title for title in PRIVATE.split("|") if not is_private(title, options)] == []
    assert [title for title in PUBLIC.split("|") if is_private(title, options)] == []


def test_nothing_private_is_kept():
    sheet = (
        "品名,售价,进价,供应商,老板的话,生产厂家,备注\n"
        "围巾,99,31.5,义乌老王,压箱底,杭州丝厂,真丝，进价31.5，手洗"
    )
    file = read(sheet, private_columns=["老板的话"], public_columns=["生产厂家"])
    assert file.private == ["进价", "供应商", "老板的话"]
    assert file.listing.products[0].attributes == {"生产厂家": "杭州丝厂", "备注": "真丝，手洗"}
    assert not any(secret in repr(file.listing) for secret in ("31.5", "3150", "老王", "压箱底"))


SHOPIFY = """\
Handle,Title,Body (HTML),Vendor,Published,Option1 Name,Option1 Value,Option2 Name,Option2 Value,Variant SKU,\
Variant Inventory Tracker,Variant Inventory Qty,Variant Inventory Policy,Variant Price,\
Variant Compare At Price,Image Src,SEO Title,Cost per item,Fabric (product.metafields.custom.fabric),Status
tee,Tee,<p>Soft &amp; light.</p><ul><li>Cotton</li></ul>,Acme,TRUE,Color,Black/White,Size,S,T1,\
shopify,4,deny,20.00,25.00,https://a.example/1.jpg,Buy,7.77,Jersey,active
tee,,,,,,Red,,M,T2,shopify,0,continue,22.00,,https://a.example/2.jpg,,7.77,,
tee,,,,,,,,,,,,,,,https://a.example/3.jpg,,,,
mug,Mug,,Acme,TRUE,Title,Default Title,,,M1,,0,deny,9.00,,,,,,active
cap,Cap,,Acme,TRUE,Size,S,,,C1,shopify,1,deny,9.00,,,,,,draft
cap,,,,,,M,,,C2,shopify,1,deny,9.00,,,,,,
pin,Pin,,Acme,FALSE,Title,Default Title,,,P1,shopify,1,deny,2.00,,,,,,active
Total,,,,,,,,,,,7,,71.00,,,,,,
"""


def test_shopify():
    assert sold(SHOPIFY, currency="USD") == [
        ("Tee", "Black/White / S", 2000, 4),
        ("Tee", "Red / M", 2200, "preorder"),
        ("Mug", "", 900, "in_stock"),
    ]
    file = read(SHOPIFY, currency="USD", link="https://a.example/products/{handle}")
    tee = file.listing.products[0]
    assert (tee.description, tee.attributes) == ("Soft & light.\nCotton", {"Fabric": "Jersey"})
    assert (tee.url, tee.picture) == ("https://a.example/products/tee", "https://a.example/1.jpg")
    assert (list(tee.options), tee.variants[0].list_price) == (["Color", "Size"], 2500)
    assert file.private == ["Vendor", "Cost per item"]


def test_shopifys_newer_headers_and_its_stock_export():
    products = (
        "Title,URL handle,Status,SKU,Option1 name,Option1 value,Price,Inventory quantity,"
        "Continue selling when out of stock\nTee,tee,Active,T1,Size,S,20,0,DENY\n,tee,,T2,,M,20,2,DENY"
    )
    assert sold(products) == [("Tee", "S", 2000, 0), ("Tee", "M", 2000, 2)]
    stock = (
        "Handle,Title,Option1 Name,Option1 Value,SKU,Location,Incoming,Available,On "
        "hand\ntee,Tee,Size,S,T1,Shop,9,2,3\ntee,Tee,Size,S,T1,Depot,0,5,5\n"
        "tee,Tee,Size,S,T1,Van,0,not "
        "stocked,not stocked"
    )
    assert [(each.variant.sku, each.variant.stock) for each in read(stock).listing.updates] == [("T1", 7)]


WOOCOMMERCE = """\
ID,Type,SKU,Name,Published,Visibility in catalog,Description,Date sale price starts,Date sale price ends,\
In stock?,Stock,Purchase note,Sale price,Regular price,Categories,Images,Parent,\
Attribute 1 name,Attribute 1 value(s),\
Attribute 2 name,Attribute 2 value(s),Meta: _wc_cog_cost
1,variable,hood,Hoodie,1,visible,Warm.\\nSoft.,,,1,,Secret,,,Tops,\
"https://a.example/1.jpg, https://a.example/2.jpg",,Color,"Blue, Red",Fabric,Wool,
2,variation,h-b,Hoodie - Blue,1,visible,,,2026-03-05,1,5,,35,45,,,hood,Color,Blue,,,11
3,variation,h-r,Hoodie - Red,1,visible,,,,0,,,,45,,,id:1,Color,Red,,,11
4,simple,belt,Belt,1,visible,,,,backorder,,,,15,,,,Color,"Tan, Black",,,
5,simple,new,Unreleased,-1,visible,,,,1,,,,15,,,,,,,,
6,simple,sec,Hidden,1,hidden,,,,1,,,,15,,,,,,,,
7,grouped,set,Set,1,visible,,,,1,,,,,,,,,,,,
"""


def test_woocommerce_and_a_sale_that_ends():
    assert sold(WOOCOMMERCE) == [
        ("Hoodie", "Blue", 3500, 5),
        ("Hoodie", "Red", 4500, "sold_out"),
        ("Belt", "", 1500, "preorder"),
    ]
    assert [sold(WOOCOMMERCE, SAVED.replace(day=day, hour=12))[0][2] for day in (5, 6)] == [3500, 4500]
    hoodie = read(WOOCOMMERCE).listing.products[0]
    assert (hoodie.description, hoodie.category, hoodie.attributes) == (
        "Warm.\nSoft.",
        "Tops",
        {"Fabric": "Wool"},
    )
    assert hoodie.picture == "https://a.example/1.jpg"


def test_json_with_variants_inside_or_flat():
    lamp = {"item_id": "11", "options": {"power source": "USB"}, "available": False, "price": 19.9, "cost": 4}
    nested = {"7": {"name": "Lamp", "product_id": "7", "variants": {"11": lamp}}}
    assert sold(json.dumps(nested), name="p.json") == [("Lamp", "USB", 1990, "sold_out")]
    file = read(json.dumps(nested), "p.json")
    assert (file.listing.products[0].currency, file.private) == ("USD", ["cost"])
    flat = {"products": [{"name": "Fan", "price": "12.50", "stock": 3, "colors": ["red", "blue"]}]}
    assert [row[1] for row in sold(json.dumps(flat), name="p.json")] == ["red", "blue"]


def test_a_size_chart_beside_or_under_the_products():
    goods = [["品名", "尺码", "售价"], ["衬衫", "S", 99]]
    chart = [["尺码", "体重(斤)"], ["S", "80-100"], ["M", "100-120"]]
    for data in (workbook(商品=goods, 尺码=chart), workbook(商品=[*goods, [], *chart])):
        listing = read(data, "goods.xlsx").listing
        assert ([each.name for each in listing.products], len(listing.charts)) == (["衬衫"], 1)
    assert len(read(workbook(尺码=chart), "sizes.xlsx").listing.charts) == 1


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("品名,价格\n甲,9\n乙,九块九", "line 3: the price '九块九' is not an amount"),
        ("品名,价格\n甲,$9", "not an amount in CNY"),
        ("品名,价格\n甲,-9", "line 2: the price"),
        ("品名,价格,库存\n甲,9,香蕉", "line 2: the stock '香蕉'"),
        ("品名,价格,状态\n甲,9,再说", "line 2: the status '再说' is unknown"),
        ("品名,价格\n甲,9\n甲,8", "line 3: it repeats line 2"),
        ("品名,价格\n甲,1,299", "line 2: more cells than headers"),
        ("品名,颜色,价格\n,红,9", "line 2: the product's name is empty"),
        ("品名,SKU,价格\n甲,6.9E+12,9", "a spreadsheet has rounded it"),
        ("品名,价格,价格\n甲,9,8", "two columns have the header for price"),
        ("款,门市价\n甲,9", r"\[products.columns\]"),
        ("订单号,商品名称,数量,单价\n1,甲,1,9", "orders/"),
        ("", "it is empty"),
    ],
)
def test_a_bad_file_names_its_cause(data, cause):
    with pytest.raises(UnreadableFile, match=cause):
        read(data)


def test_own_headers():
    assert sold("款,门市价\n甲,9", columns={"name": "款", "price": "门市价"}) == [("甲", "", 900, "unknown")]


def test_a_product_sheet_is_told_from_other_tables():
    assert is_product_table(["商品名称", "价格", "库存"])
    assert is_product_table(["Handle", "Title", "Variant SKU", "Variant Price"])
    for header in (["问题", "答案"], ["尺码", "身高", "体重"], ["项目", "价格"], ["订单号", "商品", "数量"]):
        assert not is_product_table(header)
