import pytest

from huoji.agents.understanding.items import read_items
from huoji.shop.orders.model import Item
from huoji.shop.orders.view import lay_over
from tests.shop.world import an_order

FIELDS = ("name", "variant", "quantity", "paid", "category")


def order_of(*lines):
    items = [Item(**dict(zip(FIELDS, line, strict=False))) for line in lines]
    return lay_over(an_order(items=items, paid=sum(item.paid for item in items)), (), 0, ())


PETS = order_of(
    ("Quilted Dog Jacket - L", "L", 1, 5600),
    ("Padded Harness - S", "S", 1, 3800),
    ("Stainless Bowl", "", 3, 7200),
)
CAME = PETS.model_copy(update={"status": "delivered"})
BREW = order_of(
    ("V60 Dripper", "", 1, 2400), ("V60 Filter Papers", "", 2, 1200), ("Rwanda Decaf", "", 1, 900)
)
RUNS = order_of(("Cloudline 3", "9", 1, 12000, "Road Shoes"), ("Wool Socks", "", 2, 2800, "Accessories"))
PANS = order_of(("铸铁炒锅", "", 1, 15900), ("木柄锅铲", "", 1, 1900))
HOME = order_of(
    ("青瓷茶杯", "天青 90ml", 3, 13500), ("纯棉直筒裤", "黑色 M", 1, 11900), ("针织开衫", "米色 L", 1, 16900)
)
BEDDING = order_of(
    ("全棉四件套床单被套", "雾蓝", 1, 19900), ("乳胶枕头", "", 2, 17800), ("纯棉毛巾", "", 3, 6000)
)
GARDEN = order_of(("Steel Watering Can", "", 1, 3600), ("Foam Kneeling Pad", "", 1, 900))
TWINS = order_of(("Mug", "blue", 1, 1000), ("Mug", "red", 1, 1200), ("Smartphone", "black", 1, 50000))


def read(order, *texts):
    """Each line's count, with ? where it is not said; or `all`, a doubt, or nothing."""
    reading = None
    for text in texts:
        reading = read_items(text, order, reading)
    counts = "".join(
        str(reading.units.get(line.key, 0) or ("?" if line.key in reading.units else 0))
        for line in order.lines
    )
    return reading.doubt or ("all" if reading.everything else counts if reading else "")


@pytest.mark.parametrize(
    ("order", "text", "meant"),
    [
        (PETS, "I want to cancel my order", ""),
        (PETS, "refund order #1043 please, I ordered it 2 days ago by mistake", ""),
        (PETS, "return the jacket but not the harness", "100"),
        (PETS, "cancel the jacket and ship the rest", "100"),
        (PETS, "I'd like to send the jacket and the harness back", "110"),
        (PETS, "return the jacket, the harness and two bowls", "112"),
        (PETS, "the harness is too small for my dog, I want a refund", "010"),
        (PETS, "refund everything except the harness", "103"),
        (PETS, "I'll keep everything except the harness", "010"),
        (PETS, "keep the jacket, cancel the rest", "013"),
        (PETS, "I bought a jacket and a harness and want to return the harness", "010"),
        (PETS, "the jacket is fine but the harness snapped", "010"),
        (PETS, "one of the three bowls arrived cracked", "001"),
        (PETS, "I ordered 3 bowls and 2 are chipped", "002"),
        (PETS, "I want to return one of the three", "001"),
        (PETS, "return the bowls", "003"),
        (PETS, "bowl 退一个就行 24", "001"),
        (PETS, "bought 3 bowls and we only used 2, can i send back the spare", "001"),
        (PETS, "return the jacket, not a fan of the quilting", "100"),
        (PETS, "return the bowl", "00?"),
        (PETS, "return a bowl", "001"),
        (PETS, "the bowls came broken", "00?"),
        (PETS, "a bowl broke, please refund $24", "001"),
        (PETS, "just refund me $38", "010"),
        (PETS, "give me $20 back", "sum"),
        (PETS, "the jacket is ugly, cancel the whole order", "all"),
        (PETS, "not the whole order, only the jacket", "100"),
        (PETS, "cancel the jacket from my order", "100"),
        (PETS, "cancel the jacket order", "all"),
        (CAME, "return the jacket order", "which"),
        (PETS, "cancel the order, my sister has given us a jacket", "which"),
        (PETS, "I got three of the bowls and only need one, can I send the others back", "002"),
        (PETS, "one of the bowls is cracked. washed it in 2 sinks", "001"),
        (BREW, "return the v60 and both packs of papers", "120"),
        (BREW, "take the rwandan off please", "001"),
        (RUNS, "return the shoes", "10"),
        (RUNS, "keeping the sneakers, everything else goes back", "02"),
        (PANS, "铲子退了 锅还要", "01"),
        (PANS, "锅太重端不动，退了吧", "10"),
        (order_of(("键盘", "", 1, 100)), "不是支架，是键盘", "1"),
        (PETS, "I want to return one item", "which"),
        (PETS, "refund the broken one", "which"),
        (PETS, "can I get a partial refund", "which"),
        (PETS, "cancel everything but the treats", "which"),
        (HOME, "围巾留着，都退了吧", "which"),
        (PETS, "return the collar", "unknown_goods"),
        (PETS, "return the jacket and the collar", "unknown_goods"),
        (PETS, "swap the jacket for a medium", "100"),
        (TWINS, "return the mug", "which"),
        (TWINS, "return the red mug and the phone", "011"),
        (TWINS, "return both mugs", "110"),
        (TWINS, "return the blue one", "100"),
        (TWINS, "return the cheaper mug", "100"),
        (HOME, "我要退款", ""),
        (HOME, "不想要了，帮我取消一下订单", ""),
        (HOME, "裤子不要了，其他照发", "010"),
        (HOME, "裤子退了开衫留着", "010"),
        (HOME, "退裤子留开衫", "010"),
        (HOME, "只退开衫", "001"),
        (HOME, "裤子和开衫都退", "011"),
        (HOME, "除了杯子都退", "011"),
        (HOME, "除了杯子其他都留着", "300"),
        (HOME, "我只要开衫，别的退掉", "310"),
        (HOME, "杯子碎了一个，退45", "100"),
        (HOME, "买了三个茶杯，有两个裂了", "200"),
        (HOME, "三个杯子碎了一个", "100"),
        (HOME, "茶杯碎了，退款", "?00"),
        (HOME, "茶杯留两个，退一个", "100"),
        (HOME, "把碎的那个退了", "which"),
        (HOME, "我想退其中一件", "which"),
        (HOME, "退我119元", "010"),
        (HOME, "全部退掉", "all"),
        (HOME, "不是整单退，就裤子", "010"),
        (HOME, "把围巾退了", "unknown_goods"),
        (HOME, "黑色那条退了", "010"),
        (HOME, "开衫换成黑色", "001"),
        (HOME, "围巾太薄了，退款", "which"),
        (HOME, "价格太贵了，退款", ""),
        (BEDDING, "除了四件套其他都退", "023"),
        (BEDDING, "四件套退了", "100"),
        (BEDDING, "毛巾买了三条只收到两条，退款", "001"),
        (BEDDING, "只收到了一条毛巾，退钱", "002"),
        (BEDDING, "毛巾拍多了，只要一条", "002"),
        (BEDDING, "只要一条毛巾，其他都退", "122"),
        (PETS, "I only got 2 of the 3 bowls, refund the rest", "001"),
        (PETS, "I only need 1 bowl, not 3. refund the other two", "002"),
        (PETS, "keep one bowl and refund the rest", "which"),
        (PETS, "I want to return something", "which"),
        (PETS, "the shoes aren't for me. refund please", "which"),
        (PETS, "the price is too high, cancel it", ""),
        (GARDEN, "ok what about the watering can, can I return that", "10"),
        (GARDEN, "I received the kneeler and want to return it", "01"),
    ],
)
def test_which_items_are_meant(order, text, meant):
    assert read(order, text) == meant


@pytest.mark.parametrize(
    ("order", "texts", "meant"),
    [
        (PETS, ["return the bowl", "two"], "002"),
        (PETS, ["return the bowl", "all of them"], "003"),
        (PETS, ["return one item", "the harness"], "010"),
        (PETS, ["return one item", "all of it"], "all"),
        (PETS, ["return the jacket", "the harness too"], "110"),
        (PETS, ["return the jacket", "no, the harness"], "010"),
        (PETS, ["return the jacket and the harness", "actually keep the jacket"], "010"),
        (TWINS, ["return the mug", "the red one"], "010"),
        (TWINS, ["return the mug", "both"], "110"),
        (HOME, ["杯子碎了一个", "把碎的那个退了"], "100"),
        (HOME, ["杯子碎了一个", "退款吧"], "100"),
        (HOME, ["杯子碎了一个", "整单退了吧"], "all"),
        (HOME, ["退裤子", "开衫也退"], "011"),
        (BEDDING, ["退两条毛巾和一个枕头", "等下，毛巾三条都退"], "013"),
        (BEDDING, ["退两条毛巾和一个枕头", "只退一条毛巾"], "001"),
    ],
)
def test_later_words_answer_or_correct_earlier_ones(order, texts, meant):
    assert read(order, *texts) == meant
