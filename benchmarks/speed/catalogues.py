"""The time to find the product and variant that a message means, in catalogues of given sizes."""

import random
import statistics
import time
from itertools import product as combinations

from benchmarks.speed.sizes import GOODS
from huoji import clock
from huoji.agents.dialogue.state import Shopping
from huoji.agents.understanding.products.index import ProductIndex
from huoji.agents.understanding.products.reading import read_enquiry
from huoji.agents.understanding.products.text import scan
from huoji.shop.products.catalogue import Catalogue
from huoji.shop.products.model import Product, Variant

BRANDS = ("晨光", "远山", "青鸟", "北辰", "白鹿", "松果", "海棠", "星河")
TRAITS = ("便携", "静音", "家用", "折叠", "智能", "迷你", "加大", "复古")
OPTIONS = [{"颜色": colour, "尺码": size} for colour, size in combinations(("黑色", "白色"), ("M", "L"))]
QUESTIONS = (
    *("{name}多少钱", "{model}黑色L还有吗", "{sku}有货吗", "{good}多少钱"),
    *("{brand}的{good}有啥颜色", "有没有{trait}的{good}", "你们卖帐篷吗"),
)
MESSAGES = 700


def look_up_milliseconds(*sizes):
    """The mean for each number of variants. The sizes take turns, so that a busy machine slows them alike."""
    chance, indexes = random.Random(7), [_index(size) for size in sizes]
    times = [[] for _ in sizes]
    for number in range(MESSAGES):
        for index, own in zip(indexes, times, strict=True):
            text = QUESTIONS[number % len(QUESTIONS)].format(
                **_words(chance.randrange(len(index.everything)))
            )
            scan.cache_clear()
            began = time.process_time()
            enquiry = read_enquiry(text, index, Shopping())
            own.append(time.process_time() - began)
            assert enquiry.selections or enquiry.unsold, text
    return [statistics.mean(each) * 1000 for each in times]


def _words(number):
    good, brand, trait = (
        GOODS[number % len(GOODS)],
        BRANDS[number // len(GOODS) % len(BRANDS)],
        TRAITS[number % 7],
    )
    words = {"good": good, "brand": brand, "trait": trait, "model": f"Q{number + 100}"}
    return words | {"name": f"{brand}{words['model']}{trait}{good}", "sku": f"SK{number:05}-0"}


def _index(variants):
    products = [
        Product(
            id=str(number),
            name=_words(number)["name"],
            currency="CNY",
            description=f"重{number % 900 + 50}克，保修一年。",
            variants=tuple(
                Variant(id=f"{number}-{n}", sku=f"SK{number:05}-{n}", options=options, price=990 + number)
                for n, options in enumerate(OPTIONS)
            ),
        )
        for number in range(variants // len(OPTIONS))
    ]
    return ProductIndex(Catalogue(products, clock.now()))
