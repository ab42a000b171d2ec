"""A made-up shop with many kinds of goods and of titles."""

from itertools import product as combinations

from huoji import clock
from huoji.agents.understanding.products.index import ProductIndex
from huoji.shop.products.catalogue import Catalogue
from huoji.shop.products.model import Product, Variant


def made(name, price, options=None, *, sku="", **fields):
    options = options or {}
    variants = tuple(
        Variant(
            id=f"{name}/{number}",
            sku=sku and f"{sku}-{number}",
            options=dict(zip(options, values, strict=True)),
            price=price * 100,
            availability="in_stock",
        )
        for number, values in enumerate(combinations(*options.values()), 1)
    )
    return Product(id=name, name=name, currency="CNY", variants=variants, **fields)


DRESS = "2026夏季新款法式碎花连衣裙女收腰显瘦气质长裙包邮"
PRODUCTS = [
    made(DRESS, 159, {"颜色分类": ["雾霾蓝", "酒红色"], "尺码": ["S 建议80-95斤", "M 建议95-110斤"]}),
    made("直筒牛仔裤", 129, {"颜色": ["深灰", "黑色"], "尺码": ["M", "L", "XXL"]}, sku="NZ07"),
    made("防水登山鞋", 399, {"鞋码": ["41", "42"]}, url="https://item.example.com/item.htm?id=77"),
    made("智能手机", 1999, {"存储": ["128GB", "256GB"]}, description="支持NFC，5000mAh电池。"),
    made("手机支架", 19, description="铝合金，可折叠。"),
    made("保温杯", 69, {"容量": ["500ml", "1.5L"]}, description="316不锈钢内胆，保温12小时。不可用洗碗机。"),
    made("Garden Hose", 30, {"length": ["25ft", "50ft"], "kink proof": ["yes", "no"]}, handle="garden-hose"),
    made("Electric Kettle", 40, {"material": ["glass", "plastic"]}),
    made("Stovetop Kettle", 25, description="Enamel. Best for camping."),
    made("Sunglasses", 90, {"frame color": ["black", "brown"], "lens color": ["black", "green"]}),
]
INDEX = ProductIndex(Catalogue(PRODUCTS, clock.now()))
