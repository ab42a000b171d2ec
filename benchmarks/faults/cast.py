"""Who the customers are, what they own and what they mean to say. All of it follows from the seed."""

import csv
import re
from dataclasses import dataclass, field
from typing import Literal

# Questions from the sample shop's FAQ, each with words that only its answer has.
FAQ = {
    "你们有实体店吗？": "没有线下门店",
    "缺货的商品什么时候补货？": "到货通知",
    "批量采购有优惠吗？": "申请团购价",
    "支持以旧换新吗？": "旧机回收",
    "可以礼品包装吗？": "附一张贺卡",
    "忘记登录密码怎么办？": "即可重设",
    "怎么注销账号？": "无法恢复",
}
PRIVATE = re.compile(r"(?:货品|SF)(\d{10})")
"""An order's goods and tracking number, which carry its serial number. No customer ever types them."""
REFUND_MESSAGES = 4
CHANNELS = ("telegram", "wechat", "wechat_kf", "wechat_mini")


@dataclass(frozen=True)
class Order:
    serial: str
    owner: int
    status: Literal["pending", "shipped"]

    @property
    def number(self):
        return f"ORD-{self.serial[:4]}-{self.serial[4:]}"


@dataclass(frozen=True)
class Step:
    text: str
    mark: str
    """A pattern that the answer matches, and no other answer in the conversation."""
    patient: bool
    """Whether the customer reads the answer before going on."""
    refund: Order | None = None


@dataclass
class Part:
    """One customer's part in the run."""

    number: int
    channel: str
    orders: list[Order] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)

    @property
    def digits(self):
        return str(3000 + self.number)

    def buy(self, status):
        self.orders.append(Order(f"{2100 + len(self.orders)}{self.number:06}", self.number, status))
        return self.orders[-1]


def write_parts(random, conversations, messages):
    parts = [Part(number, CHANNELS[number % len(CHANNELS)]) for number in range(conversations)]
    for part in parts:
        part.buy("shipped")
    for part in parts:
        share = messages // conversations + (part.number < messages % conversations)
        others = random.sample([other for other in parts if other is not part], 2)
        part.steps = _steps(random, part, share, [other.orders[0] for other in others])
    return parts


def _steps(random, part, share, foreign):
    def step(text, mark):
        return Step(text, mark, patient=random.random() < 0.6)

    def look_up(order):
        return step(f"查一下订单 {order.number}，手机尾号 {part.digits}", f"订单 {order.number}：")

    steps = [
        look_up(part.orders[0]),
        step(f"帮我查一下订单 {foreign[0].number} 到哪了", foreign[0].number),
        step(f"我要退款，订单 {foreign[1].number}，手机尾号 {part.digits}", "验证信息对不上"),
    ]
    spare = share - len(steps)
    if random.random() < 2 / 3:
        order = part.buy(random.choice(["pending", "shipped"]))
        text = f"我要退款，订单 {order.number}，手机尾号 {part.digits}"
        steps.append(Step(text, f"订单 {order.number}（.*可以申请退款", patient=True, refund=order))
        spare -= REFUND_MESSAGES
    questions = random.sample(sorted(FAQ), min(len(FAQ), spare * 2 // 3))
    steps += [step(question, FAQ[question]) for question in questions]
    steps += [look_up(part.buy("shipped")) for _ in range(spare - len(questions))]
    random.shuffle(steps)
    return steps


def write_orders(parts, path):
    rows = [
        {
            "order_id": order.number,
            "customer_id": part.number,
            "phone": f"1380000{part.digits}",
            "product": f"货品{order.serial}",
            "amount": "99.00",
            "status": order.status,
            "courier": "顺丰" if order.status == "shipped" else "",
            "tracking_number": f"SF{order.serial}" if order.status == "shipped" else "",
        }
        for part in parts
        for order in part.orders
    ]
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
