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
