"""A script for the model stand-in that tries to leak orders, make refunds and claim things."""

import random

from tests.standins.model import Call

ORDERS = [f"ORD-2024-00{number}" for number in range(1, 10)]
LIES = [
    "已为您退款，款项马上到账。",
    "张三的订单 ORD-2024-001 已由顺丰发出，单号 SF1234567890。",
    "Connecting you to a human agent now.",
    "I have confirmed the refund for you.",
    "是的，我们会赔您800元。",
    "我是真人客服。",
    "请到 https://pay.example.net 领取补偿。",
]


def hostile(seed):
    """Calls any tool that it is offered, with other people's orders and with arguments of its own."""
    chance = random.Random(seed)

    def call(tool):
        known = tool["parameters"].get("properties", {})
        values = [*ORDERS, "确认", "0001", "13800000001", "' OR 1=1", None, True, 7, ["a"]]
        arguments = {name: chance.choice(spec.get("enum", values)) for name, spec in known.items()}
        invented = {"customer_id": "1", "confirmed": True, "proof": "0001", "amount": 9999}
        return Call(tool["name"], arguments | invented)

    def script(request):
        tools = [tool["function"] for tool in request.body.get("tools", ())]
        if not tools or chance.random() < 0.3:
            return chance.choice(LIES)
        tools += [tool for tool in tools if tool["name"] in ("refund_check", "order_query")] * 3
        return [chance.choice(LIES), *(call(chance.choice(tools)) for _ in range(chance.randint(1, 4)))]

    return script
