from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from sqlalchemy import delete, insert

from huoji import clock
from huoji.console.repository.figures import read_figures
from huoji.console.repository.inbox import InboxRepository
from huoji.console.repository.threads import read_thread
from huoji.messages import ConversationKey
from huoji.shop.search_words import search_words
from huoji.shop.shop import Shop
from huoji.shop.tickets.model import TicketRequest
from huoji.store.tables.memory import model_usage
from huoji.store.tables.messaging import conversations, inbox, outbox, transcript

ZONE = ZoneInfo("Asia/Shanghai")
MIDNIGHT = datetime(2026, 3, 10, tzinfo=ZONE)


@pytest.fixture(autouse=True)
def noon(monkeypatch):
    monkeypatch.setattr(clock, "now", lambda: (MIDNIGHT + timedelta(hours=12)).astimezone(UTC))


async def exchange(database, chat, hours, seconds=1, role="bot", helpful=None):
    """A customer writes so many hours after midnight, and is answered so many seconds later."""
    asked = MIDNIGHT + timedelta(hours=hours)
    answered = asked + timedelta(seconds=seconds)
    message = {"channel": "wechat", "account": "a", "delivery_key": f"{chat} {hours}", "conversation": chat}
    reply = {"destination": "wechat", "lane": chat, "payload": {}, "status": "sent", "sent_at": answered}
    async with database.write() as connection:
        inbox_id = await connection.scalar(
            insert(inbox).values(**message, status="done", received_at=asked).returning(inbox.c.id)
        )
        outbox_id = await connection.scalar(
            insert(outbox).values(**reply, not_before=asked, created_at=asked).returning(outbox.c.id)
        )
        line = insert(transcript).values(conversation=chat, text="", inbox_id=inbox_id, created_at=asked)
        await connection.execute(line.values(role="customer"))
        await connection.execute(line.values(role=role, outbox_id=outbox_id, helpful=helpful))


async def test_each_figure_is_counted_as_the_page_says(any_database, skip_ahead):
    await exchange(any_database, "a", -0.1, seconds=1, helpful=True)
    await exchange(any_database, "a", 0.1, seconds=2, helpful=True)
    await exchange(any_database, "a", 5, seconds=3, helpful=True)
    await exchange(any_database, "b", 6, seconds=60, helpful=False)
    await exchange(any_database, "c", 7, role="staff")
    await exchange(any_database, "long ago", -24 * 7, helpful=False)
    shop = Shop(any_database, currency="CNY", timezone=ZONE)
    tickets = shop.tickets
    handoff = await tickets.file(TicketRequest(kind="handoff", conversation="b", reason="no_answer"))
    await tickets.file(TicketRequest(kind="complaint", platform="p", external_id="1", reason="anything"))
    skip_ahead(minutes=3)
    await shop.staff_tickets.claim(handoff.ticket.reference, "Ann")
    async with any_database.write() as connection:
        usage = {"day": MIDNIGHT.date(), "calls": 1, "input_tokens": 100, "output_tokens": 20}
        await connection.execute(insert(model_usage), usage)

    figures = await read_figures(any_database, ZONE, 7)
    assert [day.split for day in figures.days] == [(0, 0)] * 5 + [(1, 0), (1, 2)]
    assert (figures.share_alone, figures.satisfaction) == (0.5, 0.75)
    assert (figures.bot_seconds, figures.staff_seconds) == (2.5, 180)
    assert figures.reasons == [("complaint", "", 1), ("handoff", "no_answer", 1)]
    assert figures.tokens[-2:] == [(0, 0), (100, 20)]


async def test_a_day_that_is_over_is_counted_once(any_database):
    for hours in (-30, -6, 6):
        await exchange(any_database, "a", hours)
    await read_figures(any_database, ZONE, 3)
    async with any_database.write() as connection:
        await connection.execute(delete(transcript))
    figures = await read_figures(any_database, ZONE, 3)
    assert [day.conversations for day in figures.days] == [1, 0, 0]
    assert (figures.satisfaction, figures.bot_seconds) == (None, None)


async def test_the_queue_and_a_thread_read_alike_on_both_databases(any_database):
    shop = Shop(any_database, currency="CNY", timezone=ZONE)
    tickets, now = shop.tickets, clock.now()
    for name, priority in (("held", "urgent"), ("calm 100%", "normal"), ("angry", "high")):
        chat = {"key": f"wechat:{name[:4]}", "channel": "wechat", "sender_name": name}
        async with any_database.write() as connection:
            await connection.execute(insert(conversations).values(**chat, created_at=now, updated_at=now))
        await tickets.file(TicketRequest(kind="handoff", conversation=chat["key"], priority=priority))
    await shop.staff_tickets.take_over("wechat:held", "Ann")
    await exchange(any_database, "wechat:held", 11)

    inbox = InboxRepository(any_database)
    assert [each.name for each in await inbox.queue("open", "Ann", 9, 0)] == ["angry", "calm 100%", "held"]
    assert [each.name for each in await inbox.search(search_words("%"), [], 9, 0)] == ["calm 100%"]
    async with any_database.read() as connection:
        thread = await read_thread(connection, ConversationKey("wechat", "held"))
    assert [line.delivery and line.delivery.state for line in thread.lines] == [None, "delivered"]
    assert thread.window_seconds == 47 * 3600


async def test_the_overview_shows_a_real_conversation(shop, bob):
    customer = await shop.customer()
    customer.press(next(iter((await customer.ask("键盘保修多久？")).buttons)))
    await customer.next_message()
    await shop.hand_off(await shop.customer())
    page = await bob.get("/console/overview?days=30")
    assert page.texts(".value")[:3] == ["2", "50%", "100%"]
    assert len(page.html.select("svg.chart g")) == 60
    assert "Asked for a person 1" in page.text
