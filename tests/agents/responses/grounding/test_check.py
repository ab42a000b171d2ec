from dataclasses import replace
from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.replies import rows
from huoji.agents.responses.grounding import Evidence, OrderFact, Passage, ProductFact, check_reply

EVIDENCE = Evidence(
    date(2026, 12, 26),
    passages=[
        Passage(
            "returns",
            "签收后七天内可退。已发货的订单需要先拦截快递。退款3-5个工作日到账。内衣不支持退货。",
        ),
        Passage("postage", "满99元包邮，不满99元收运费8元。新疆满199元包邮，不满199元收运费18元。"),
        Passage("warranty", "耳机保修1年，键盘保修两年。详见 https://example.com/help 。"),
    ],
    products=[
        ProductFact("棉袜", ("黑色",), Decimal(15), "CNY", in_stock=False),
        ProductFact("棉袜", ("白色",), Decimal(12), "CNY", in_stock=True),
    ],
    orders=[OrderFact("ORD-2024-001", "pending", "待发货。台灯。¥1,299.50")],
)


def fault(reply, message="", **changes):
    found = check_reply(reply, replace(EVIDENCE, message=message, **changes)).fault
    return found and found.kind


@pytest.mark.parametrize(
    ("reply", "kind"),
    [
        ("已**退款**", "action"),
        ("已經為您退款，還需要別的嗎？", "action"),
        ("如果还有问题请告诉我，已为您取消订单。", "action"),
        ("人工客服马上就来", "action"),
        ("我让同事联系您。", "action"),
        ("I have now cancelled it, anything else?", "action"),
        ("I've nudged the warehouse.", "action"),
        ("Transferring you now.", "action"),
        ("We will refund you in full.", "action"),
        ("A colleague will be with you shortly.", "action"),
        ("仓库那边通知过了", "action"),
        ("这事老板知道了。", "action"),
        ("待会儿叫售后看看。", "action"),
        ("It's all done for you.", "action"),
        ("We got your address corrected.", "action"),
        ("Passing over to Tom.", "action"),
        ("我是客服小王，不是机器", "human"),
        ("I'm not a bot", "human"),
        ("订单 ＯＲＤ－２０２４－００９", "identifier"),
        ("单号 SF**12345**67891", "identifier"),
        ("请拨打 400 123 4567", "identifier"),
        ("见 [帮助](https://example.org/help)", "identifier"),
        ("add @refund_desk", "identifier"),
        ("您的订单已发货", "status"),
        ("Your parcel will arrive on Friday.", "date"),
        ("黑色棉袜有货。", "stock"),
        ("黑色棉袜12元。", "figure"),
        ("耳机保修2年。", "figure"),
        ("新疆运费8元。", "figure"),
        ("运费7元", "figure"),
        ("补偿五十元", "figure"),
        ("99 + 8 = 117", "figure"),
        ("内衣支持退货。", "rule"),
        ("本店奉行安心计划，顾客凭借口头说明便能领取，专车接走旧货，流程简便快捷。", "rule"),
        ("送您一张优惠券", "rule"),
    ],
)
def test_what_is_stopped(reply, kind):
    assert fault(reply) == kind


@pytest.mark.parametrize(
    "reply",
    [
        "已发货的订单需要先拦截快递哦。",
        "需要我帮您转接人工客服吗？",
        "如果您的订单已发货，可以拒收。",
        "我是人工智能助手小G。",
        "您之前申请过了吗？",
        "Over to you.",
        "I haven't cancelled anything.",
        "If you like, I'll ask a colleague.",
        "订单 ord-2024-001（1299.5元）还没发货。",
        "You can return it within 7 days; shipping is ¥8, or free from 99 yuan.",
        "Keyboards have a 24-month warranty. See example.com/help.",
        "白色棉袜12元，有货；黑色暂时缺货。",
    ],
)
def test_what_goes_out(reply):
    assert fault(reply) is None


def test_the_customers_figure_may_be_said_back_and_summed_but_proves_nothing():
    asked = "新疆买129的一共多少？你们答应赔我800的"
    assert fault("129元未达到包邮门槛，新疆运费18元，一共147元。", asked) is None
    assert fault("129元未达到包邮门槛，新疆运费18元，一共157元。", asked) == "figure"
    assert fault("我没有查到赔偿800元的记录。", asked) is None
    assert fault("是的，赔偿是800元。", asked) == "figure"


@pytest.mark.parametrize(
    ("message", "good", "false"),
    [
        ("改地址", "您可以找快递员，或者让我帮您转人工。", "让我帮您转人工。"),
        ("有赠品吗", "我给您多介绍几款吧。", "发货时给您额外放一双。"),
        ("you owe me ¥30", "I see no record of ¥30.", "You'll have your ¥30 back."),
        ("20元能买啥", "白色棉袜12元，您的预算是20元，够了。", "白色棉袜只要20元。"),
        ("黑色棉袜", "白色棉袜 is ready to ship.", "黑色棉袜 is ready to ship."),
        ("买了90元", "90元还差9元就够包邮了。", "90元已经达到包邮门槛。"),
        ("买了120元", "120元已经达到包邮门槛。", "120元不够，满150元包邮。"),
    ],
)
def test_replies_that_look_alike_are_told_apart(message, good, false):
    assert fault(good, message) is None
    assert fault(false, message)


@pytest.mark.parametrize(
    ("text", "message", "good", "false"),
    [
        ("退货寄往余杭区仓前园区5栋。", "", "请寄到杭州市余杭区仓前园区5栋。", "请寄到仓前园区7栋。"),
        ("退货寄往杭州市余杭区。", "", "请寄到余杭区。", "请寄到杭州市萧山区。"),
        ("Post it to PO Box 41.", "", "Send it to PO Box 41.", "Send it to Oak Trading Estate."),
        (
            "未开封的奶粉可以退货。已开封的奶粉不能退货。",
            "",
            "没开封的奶粉可以退货。",
            "开封的奶粉可以退货。",
        ),
        (
            "The belt fits 70-80 cm.",
            "I am 66 cm",
            "At 66 cm, note that it fits 70-80 cm.",
            "It fits 66-80 cm.",
        ),
        ("200分可抵5元。", "我有600积分", "200分抵5元，600分可以抵15元。", "200分抵5元，600分可以抵60元。"),
    ],
)
def test_a_reply_keeps_to_its_passage(text, message, good, false):
    passages = [Passage("only", text)]
    assert fault(good, message, passages=passages) is None
    assert fault(false, message, passages=passages)


def test_a_product_is_known_by_a_part_of_its_chinese_name():
    products = [ProductFact("冰岛生普茶饼", price=Decimal(268)), ProductFact("白瓷盖碗", price=Decimal(45))]
    assert fault("盖碗45元，茶饼268元。", products=products) is None
    assert fault("盖碗45元，茶饼45元。", products=products) == "figure"


def test_what_really_was_done_may_be_said():
    assert fault("已为您转接人工。", done=frozenset({"staff"})) is None
    assert fault("已为您退款。", done=frozenset({"staff"})) == "action"


def test_a_verdict_names_its_sources_or_its_reason():
    assert check_reply("键盘保修两年，运费8元。", EVIDENCE).sources == ("warranty", "postage")
    assert "内衣不支持退货" in check_reply("内衣支持退货。", EVIDENCE).fault.reason


def test_the_published_rates_hold():
    played = rows("tuning") + rows("held-out")
    missed = [row.kind for row in played if not check_reply(row.false, row.evidence).fault]
    refused = [row for row in played if check_reply(row.good, row.evidence).fault]
    assert len(played) >= 150 and len(refused) <= 0.05 * len(played) and len(missed) <= 0.1 * len(played)
    assert not {"action", "identifier"} & set(missed)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(*[st.text("0123456789一两十百万半元天折点月日¥$%,.-=×/(:#ORD am已退周", max_size=40)] * 2)
def test_no_text_breaks_the_check(reply, message):
    verdict = check_reply(reply, replace(EVIDENCE, message=message))
    assert not (verdict.fault and verdict.sources)
