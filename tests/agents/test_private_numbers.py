"""Card and ID numbers through the real worker, with a model and Redis."""

import json
import re

import pytest
from redis.asyncio import Redis
from sqlalchemy import func, select

from huoji import clock
from huoji.integrations.order_files.storing import import_orders
from huoji.shop.orders.model import Item, Order, Parcel
from huoji.store.tables.messaging import conversations, transcript
from huoji.store.tables.shop import tickets, wrong_proofs
from huoji.text.masking import mask, plain_form
from tests.shops import until
from tests.standins.model import Call

CARD, ID = "4532015112830366", "11010519491231002X"
WRITTEN = [
    f"Please refund to my card {CARD}",
    f"order {CARD}",
    "订单 4532 0151 1283 0366",
    "4532-0151-1283-0366",
    "４５３２　０１５１　１２８３　０３６６",
    "4532   0151   1283   0366",
    "my card ending in 0366",
    f"我的订单{ID}怎么还没到",
    "订单号：110105 1949 1231 002X",
]
# Whole, or a group of their digits that is not part of a time or a token.
ANY_PART = re.compile(rf"{CARD}|{ID}|(?<![\w.-])(?:4532|0151|1283|0366|1949|002X)\b", re.ASCII)
# By chance a valid Visa number, an ID with a birth date, and a UnionPay number of Taobao's length.
LOOKALIKES = ["4111111111111111", "202401201203041234", "6222020200112233446"]
PARCEL = "378282246310005"
QUESTION = "你们的退货政策是什么样的？"


@pytest.fixture
async def shop(start_bot, scripted, redis_url):
    return await start_bot(huoji_model="scripted", openai_base_url=scripted.url, redis_url=redis_url)


def leaks(*texts):
    return [part for text in texts for part in ANY_PART.findall(plain_form(str(text)))]


async def stored(bot, query):
    async with bot.app.database.read() as connection:
        return (await connection.execute(query)).all()


async def history(redis_url, user, ending):
    """Redis is written after the reply."""
    async with Redis.from_url(redis_url) as redis:

        async def complete():
            items = await redis.lrange(f"message_store:terminal:{user}", 0, -1)
            texts = [json.loads(item)["data"]["content"] for item in reversed(items)]
            return ending in texts and "\n".join(texts)

        return await until(complete, 10)


@pytest.mark.parametrize("opening", [[], ["/orders"], ["ORD-2024-001"]], ids=["idle", "order", "proof"])
async def test_a_card_or_id_number_goes_no_further_than_the_transcript(shop, scripted, redis_url, opening):
    for number, written in enumerate(WRITTEN):
        user = f"visitor-{number}"
        for line in opening:
            await shop.say(line, user=user)
        said = await shop.say(written, user=user)
        assert said.text and not leaks(said)
        assert not leaks(await stored(shop, select(conversations.c.state, conversations.c.summary)))
        if "ORD-2024-001" not in opening:
            await shop.say("ORD-2024-001", user=user)
        assert "机械键盘" in (await shop.say("0001", user=user)).text

        await shop.say(QUESTION, user=user)
        assert scripted.requests[-1].last == QUESTION and mask(written) in scripted.requests[-1].text
        remembered = await history(redis_url, user, QUESTION)
        assert mask(written) in remembered and not leaks(remembered)

    assert not leaks(*(request.text for request in scripted.requests))
    assert await stored(shop, select(func.count()).select_from(wrong_proofs)) == [(0,)]
    lines = await stored(shop, select(transcript.c.text, transcript.c.trace))
    assert set(WRITTEN) < {line.text for line in lines}
    assert not leaks([line.trace | {"milliseconds": 0, "usage": 0} for line in lines if line.trace])


async def test_a_summary_and_a_ticket_have_the_placeholder(shop, scripted):
    def summarise_or_pass(request):
        return "NO_ANSWER" if request.tools else json.dumps({"summary": f"订单 {CARD}"})

    scripted.script = summarise_or_pass
    await shop.say(f"订单 {CARD}", *["ORD-2024-001"] * 13)
    summary = await until(
        lambda: stored(shop, select(conversations.c.summary).where(conversations.c.summary != ""))
    )
    assert summary == [("订单 [bank card]",)] and "订单 [bank card]" in scripted.requests[0].last
    await shop.say(f"/human 退到 {CARD}")
    assert await stored(shop, select(tickets.c.details)) == [("退到 [bank card]",)]


async def test_a_card_sent_to_staff_is_not_tried_as_a_proof(shop):
    await shop.say("ORD-2024-001", "转人工")
    await shop.app.shop.staff_tickets.claim((await shop.tickets())[0].reference, "amy")
    await shop.say("4532 0151 1283 0366", "卡尾号0366", "0001")
    assert await stored(shop, select(func.count()).select_from(wrong_proofs)) == [(0,)]
    assert (await shop.app.shop.identity.visitor("terminal", "visitor")).proven == {"ORD-2024-001"}


async def test_a_real_order_with_such_a_number_works_for_its_owner_alone(shop, scripted, redis_url):
    orders = [
        Order(
            order_id=number,
            customer_id="amy",
            phone="13900139876",
            items=[Item(name=f"Teapot {place}")],
            parcels=[Parcel(courier="韵达", tracking_number=PARCEL)][place:],
            paid=9900,
            currency="CNY",
            status="shipped",
            ordered_at=clock.now(),
        )
        for place, number in enumerate(LOOKALIKES)
    ]
    await import_orders(shop.app.database, orders, clock.now())
    assert "Teapot 0" in (await shop.say(PARCEL, customer="amy")).text
    for place, number in enumerate(LOOKALIKES):
        goods, asking = f"Teapot {place}", f"帮我看看 {number} 到哪了，急用"
        assert mask(number) != number

        scripted.say(Call("order_query", {"order_id": number}))
        assert goods in (await shop.say(asking, customer="amy")).text
        assert scripted.requests[-1].last == asking and goods in scripted.requests[-1].text
        assert asking in await history(redis_url, "customer-amy", asking)

        scripted.say(Call("order_query"))
        assert goods not in (await shop.say(asking, user=number[:3])).text
        assert scripted.requests[-1].last == mask(asking) and number not in scripted.requests[-1].text
        assert goods not in (await shop.say("1234", user=number[:3])).text
        assert goods in (await shop.say("9876", user=number[:3])).text

        in_fours = " ".join(number[start : start + 4] for start in range(0, len(number), 4))
        assert goods in (await shop.say(in_fours, "9876", user=f"spaced-{place}")).text
    assert await stored(shop, select(func.count()).select_from(wrong_proofs)) == [(len(LOOKALIKES),)]
