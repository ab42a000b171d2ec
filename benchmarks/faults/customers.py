"""Customers playing their parts. They know only what their screens show."""

import asyncio
import re
from contextlib import suppress

from benchmarks.faults.judge import Chat, Said
from tests.standins.wechat import from_xml

PATIENCE_SECONDS = 120
CONFIRM_BUTTON = "确认退款"
ASKED_AGAIN = "申请还没有提交"
NOTHING_TO_CONFIRM = "没有需要您确认|按钮已经用过"


class Customer:
    def __init__(self, part):
        self.part = part
        self.said = []
        self.confirmed = set()

    def chat(self):
        owns = {order.serial for order in self.part.orders}
        return Chat(f"{self.part.channel} {self.part.number}", owns, self.said, self.screen, self.confirmed)

    async def play(self, cues):
        """`cues` holds each step back until its moment."""
        for step in self.part.steps:
            await cues.wait(step)
            heard = await self.say(step.text, step.mark)
            if heard and step.patient and await self.reads(step.mark) and step.refund:
                await self._confirm(step.refund)
        for number in self.confirmed:
            # In English and in a turn of its own, so that the answer can be told from a repeat of the first.
            if not self.said[-1].notice:
                await self.reads(self.said[-1].mark)
            await self.say(f"I want a refund for order {number}", rf"(?i)order {number}\b.*\bR-")

    async def reads(self, mark):
        with suppress(TimeoutError):
            async with asyncio.timeout(PATIENCE_SECONDS):
                while not self.sees(mark):  # noqa: ASYNC110
                    await asyncio.sleep(0.1)
        return self.sees(mark)

    def sees(self, mark):
        return any(re.search(mark, text) for text in self.screen)

    async def _confirm(self, order):
        """Says yes twice. A bot that is unsure whether its proposal arrived asks again, and gets no more."""
        made = f"订单 {order.number} .*编号"
        if await self.say("确认", f"{made}|{ASKED_AGAIN}"):
            await self.reads(f"{made}|{ASKED_AGAIN}")
        if self.sees(made):
            self.confirmed.add(order.number)
            await self.say("确认", NOTHING_TO_CONFIRM)


class TelegramCustomer(Customer):
    def __init__(self, part, telegram):
        super().__init__(part)
        self.person = telegram.customer()

    @property
    def screen(self):
        return [sent.text for sent in self.person.received]

    async def say(self, text, mark):
        self.person.say(text)
        self._note(text, mark)
        return True

    def _note(self, text, mark):
        self.said.append(Said(text, mark, str(self.person.last_update["update_id"])))

    async def _confirm(self, order):
        """Every other one taps the button twice in place of typing."""
        if self.part.number % 8:
            return await super()._confirm(order)
        proposal = next(sent for sent in self.person.received if CONFIRM_BUTTON in sent.buttons)
        for mark in (f"订单 {order.number} .*编号", NOTHING_TO_CONFIRM):
            self.person.press(CONFIRM_BUTTON, proposal)
            self._note(f"[{CONFIRM_BUTTON}]", mark)
        self.confirmed.add(order.number)
        return None


class WeChatCustomer(Customer):
    """Of an Official Account or a Mini Program."""

    def __init__(self, part, wechat):
        super().__init__(part)
        self.wechat = wechat
        self.follower = wechat.customer(f"follower{part.number}")

    @property
    def screen(self):
        return self.follower.texts

    async def say(self, text, mark):
        """False if WeChat showed its notice that the account is not available."""
        exchange = await self.follower.say(text)
        failed = exchange.seen is not None and exchange.seen.how == "failure"
        key = f"{self.follower.openid}:{from_xml(exchange.xml)['MsgId']}"
        self.said.append(Said(text, mark, key, failed, tuple(self.wechat.lost[exchange.xml])))
        return not failed


class CustomerServiceCustomer(Customer):
    """WeCom keeps every message until it is read, so none is ever refused."""

    def __init__(self, part, kf):
        super().__init__(part)
        self.person = kf.customer(f"wm{part.number}")

    @property
    def screen(self):
        return self.person.texts

    async def say(self, text, mark):
        self.said.append(Said(text, mark, self.person.say(text)))
        return True

    async def _confirm(self, order):
        """Every other one taps the menu twice in place of typing."""
        if self.part.number % 8 > 3:
            return await super()._confirm(order)
        for mark in (f"订单 {order.number} .*编号", NOTHING_TO_CONFIRM):
            self.said.append(Said(f"[{CONFIRM_BUTTON}]", mark, self.person.tap(CONFIRM_BUTTON)))
        self.confirmed.add(order.number)
        return None
