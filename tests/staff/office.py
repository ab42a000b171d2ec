"""A running shop with a staff group on the Telegram stand-in."""

from contextlib import asynccontextmanager
from dataclasses import dataclass
from unittest.mock import patch

from sqlalchemy import select

from huoji.bot import serve
from huoji.bot.app import App
from huoji.bot.wiring import build_staff
from huoji.staff.integration import StaffIntegration
from huoji.store.tables.messaging import outbox
from tests.shops import open_shop, serving, until
from tests.standins.telegram import TelegramStandIn

BOSS, AMY, BEN = 9001, 9002, 9003
GROUP = -1_001_234_567_890
PATIENCE = 30


async def shown(chat, *words):
    """The latest of the bot's messages in a chat that has all the words, once there is one."""
    try:
        return (await until(lambda: having(chat, *words), PATIENCE))[-1]
    except TimeoutError:
        raise AssertionError(f"{words} not in {[sent.text for sent in chat.sent]}") from None


def having(chat, *words):
    return [sent for sent in chat.sent if all(word in sent.text for word in words)]


def reference_of(post):
    return post.text.split()[1]


@dataclass
class Office:
    app: App
    tg: TelegramStandIn
    integration: StaffIntegration
    group: object

    def __post_init__(self):
        self.boss, self.amy, self.ben = (
            self.group.member(self.tg.customer(number, name=name))
            for number, name in ((BOSS, "Boss"), (AMY, "Amy"), (BEN, "Ben"))
        )

    async def waiting_customer(self, name="Customer"):
        """Somebody who has asked for a person, and their ticket's post."""
        customer = self.tg.customer(name=name)
        await customer.ask("/human")
        (ticket,) = await self.app.shop.tickets.listing(conversation=f"telegram:{customer.id}")
        return customer, await shown(self.group, ticket.reference)

    async def linked_customer(self, phone):
        customer = self.tg.customer()
        customer.send_contact(f"86{phone}")
        await customer.next_message()
        return customer

    async def refund_asked(self, phone, order):
        customer = await self.linked_customer(phone)
        proposal = await customer.ask(f"我要退款 {order}")
        customer.press(next(iter(proposal.buttons)), proposal)
        return customer, await shown(self.group, "💰", order)

    async def rows(self, table=outbox):
        async with self.app.database.read() as connection:
            return (await connection.execute(select(table))).all()

    async def settled(self):
        """Until the bot has taken every update and sent all that it queued."""

        async def is_done():
            return all(row.status in ("sent", "failed") for row in await self.rows())

        await self.tg.settled()
        self.app.signals.notify("outbox")
        await until(is_done, PATIENCE)


@asynccontextmanager
async def open_office(folder, group=GROUP, config=None, in_group=True, **settings):
    staff = {"hours": ["00:00-24:00"], "telegram_ids": [AMY, BEN], "telegram_admin_ids": [BOSS]}
    config = {"language": "en", "staff": staff | {"telegram_group": group if in_group else None}} | (
        config or {}
    )
    async with TelegramStandIn(rate_limits=False, privacy=True) as tg:
        settings |= {"telegram_bot_token": tg.token, "telegram_api_url": tg.url}
        async with open_shop(folder, config=config, **settings) as app:
            office = Office(app, tg, build_staff(app), tg.group(group))
            with patch.object(serve, "build_staff", lambda _: office.integration):
                async with serving(app):
                    yield office
