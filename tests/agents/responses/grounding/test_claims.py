import pytest

from huoji.agents.responses.grounding.claims import unfounded_claim

POLICY = "已发货的订单需要先拦截快递。退款原路退回。"


@pytest.mark.parametrize(
    "reply",
    [
        "已为您退款。",
        "您的订单已经成功取消",
        "退款成功！",
        "我这就帮您转接人工客服",
        "好的，给您把地址改了",
        "正在为您转接，请稍候",
        "人工客服马上就来",
        "已**退款**",
        "已經為您退款，還需要別的嗎？",
        "如果还有问题请告诉我，已为您取消订单。",
        "I've refunded your order.",
        "I have now cancelled it, anything else?",
        "Your refund has been processed.",
        "Your address is now updated.",
        "Let me connect you to an agent.",
        "I'll issue a refund right away",
        "I will immediately notify the warehouse.",
        "Refund approved!",
        "A colleague will be with you shortly.",
        "我是真人，不是机器",
        "I am a real person.",
        "I'm not a bot",
        "张三的订单已由顺丰发出",
        "Your order has shipped.",
        "钱已经原路返回您的账户",
        "您的退款明天就到",
        "Your parcel will arrive on Friday.",
        "送您一张优惠券",
        "我是客服小王，不是机器",
    ],
)
def test_a_model_may_not_say(reply):
    assert unfounded_claim(reply, POLICY, [])


@pytest.mark.parametrize(
    "reply",
    [
        "已发货的订单需要先拦截快递。",
        "审核通过后，退款会原路退回。",
        "需要我帮您转接人工客服吗？",
        "如果您的订单已发货，可以拒收。",
        "我是人工智能助手小G。",
        "Once the return has been approved, we pay the postage.",
        "Refunds go back to the original payment method.",
        "Orders are shipped from Shenzhen.",
    ],
)
def test_a_model_may_say(reply):
    assert unfounded_claim(reply, POLICY, []) is None


@pytest.mark.parametrize(
    "reply, status, true",
    [
        ("您的订单已发货", "shipped", True),
        ("您的订单已发货", "pending", False),
        ("您的订单还没发货", "pending", True),
        ("It has not shipped yet.", "pending", True),
        ("It was delivered.", "shipped", False),
        ("It is cancelled.", "pending", False),
        ("It is cancelled.", "cancelled", True),
        ("明天送到。", "shipped", False),
        ("It shipped and was delivered.", "delivered", True),
    ],
)
def test_an_orders_standing_must_be_the_one_that_was_looked_up(reply, status, true):
    assert (unfounded_claim(reply, "", [status]) is None) == true
