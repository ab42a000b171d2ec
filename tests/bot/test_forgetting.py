"""Plants markers wherever a customer can put data, and searches the bytes of every store afterwards."""

import asyncio
import json
import random
import secrets
from base64 import b64encode
from contextlib import AsyncExitStack
from dataclasses import dataclass
from datetime import timedelta

import pytest
from redis.asyncio import Redis
from sqlalchemy import func, select

from huoji import clock
from huoji.bot import schedule
from huoji.bot.app import App
from huoji.bot.wiring import build_staff
from huoji.integrations.order_files.storing import import_orders
from huoji.messages import Attachment, ConversationKey, Hold, Incoming, OutgoingFile, Page, typed_command
from huoji.ops.evaluation.player import PATIENCE, RecordingChannel
from huoji.runtime.sender import Sender
from huoji.shop.orders.model import Item, Order, Parcel
from huoji.shop.tickets.model import TicketRequest
from huoji.store.attachments import keep_staff_file
from huoji.store.message_search import MessageSearch
from huoji.store.tables import metadata
from tests.adapters.web.visitor import visiting
from tests.shops import open_shop, serving, until
from tests.standins.kuaidi100 import Kuaidi100StandIn
from tests.standins.model import ModelStandIn

# A new table goes into one of these four. For the first two, `plant` must put a row into it.
DELETED = {
    *("attachments", "customer_links", "open_questions", "product_asks", "profile_notes"),
    *("proven_orders", "restock_wishes", "search_terms", "ticket_notes", "transcript"),
}
EMPTIED = {"conversations", "inbox", "outbox", "parcel_scans", "refunds", "tickets"}
"""The row stays, without anything that was said."""
KEPT = {
    **dict.fromkeys(("refund_balances", "line_balances", "refund_trail"), "the ledger"),
    **dict.fromkeys(("order_versions", "order_aliases"), "the shop's own orders"),
    "wrong_proofs": "hashes, until they expire: forgetting must not buy new guesses",
    "link_codes": "the hash of a code that the shop made, until it expires",
    "resets": "the id of a line",
    "shared_state": "cursors, leases, and how many pushes WeChat still allows",
}
NOT_ABOUT_CUSTOMERS = {
    *("brakes", "catalogue_state", "console_connections", "console_settings", "daily_figures", "documents"),
    *("import_mappings", "knowledge_state", "login_attempts", "model_usage", "order_files", "order_imports"),
    *("passage_features", "passages", "products", "saved_replies", "setting_changes", "setup_links"),
    *("size_charts", "staff_accounts", "staff_sessions", "standard_answers"),
}

NOISE = random.Random(1).randbytes(200_000)
PHOTO, WEB_PHOTO, FILE, VOICE, STAFF_FILE = (b"\xff\xd8\xff" + NOISE[n::5] for n in range(5))
PIECES = {
    f"{name} at {start}": content[start : start + 24]
    for name, content in (
        *zip(("photo", "web photo", "file", "voice"), (PHOTO, WEB_PHOTO, FILE, VOICE), strict=True),
        ("staff's file", STAFF_FILE),
        ("web photo as posted", b64encode(WEB_PHOTO)),
    )
    for start in range(100, len(content) - 24, 3000)
}
# No random reference or token ends in "Quo", so none spells a marker together with the next column.
WORDS = (
    *(
        "Quosender",
        "Quoname",
        "Quopreference",
        "Quoquestion",
        "打印机",
        "Quoaddress",
        "Quoreason",
        "Quocomplaint",
        "Quohandoff",
    ),
    *(
        "Quocaption",
        "Quoseen",
        "Quospoken",
        "Quofilename",
        "Quoplace",
        "Quobutton",
        "Quoquoted",
        "Quopage",
        "Quoweb",
        "Quogroup",
    ),
    *(
        "Quonote",
        "Quostaff",
        "Quoheld",
        "Quoverdict",
        "Quoswap",
        "Quoplatform",
        "Quocourier",
        "Quosummary",
        "Quopending",
    ),
    *("7770007770", "13712345678"),
)
MARKERS = PIECES | {word: word.encode() for word in WORDS}
ANN, IN_A_GROUP, BOB = (ConversationKey.parse(f"dialogue:{chat}") for chat in ("ann", "-100::ann", "bob"))


def test_every_table_has_a_decision_about_forgetting():
    assert sorted([*DELETED, *EMPTIED, *KEPT, *NOT_ABOUT_CUSTOMERS]) == sorted(metadata.tables)


class Messenger(RecordingChannel):
    async def download(self, attachment, max_bytes):
        return {"photo": PHOTO, "file": FILE, "voice": VOICE}[attachment.kind]

    async def send(self, outgoing):
        if "Quoheld" in outgoing.reply.text:
            raise Hold("The platform takes no more replies.")
        await super().send(outgoing)


@dataclass
class World:
    app: App
    model: ModelStandIn
    courier: Kuaidi100StandIn
    redis: Redis
    web: object

    def __post_init__(self):
        self.channel = Messenger()
        channels = {self.channel.name: self.channel}
        self.worker = self.app.worker(channels, build_staff(self.app).relay, limit_floods=False)
        self.sender = Sender(self.app.database, self.app.signals, channels, {})

    async def say(self, *lines, key=ANN, **fields):
        """The reply to the last."""
        for line in lines:
            command, text = typed_command(line)
            given = {"kind": "command" if command else "message", "command": command, "text": text} | fields
            sender = key.member or key.chat
            message = Incoming(
                key=key, account="shop", delivery_key=secrets.token_hex(8), sender=sender, **given
            )
            assert await self.app.gateway.wait(await self.app.gateway.submit(message), clock.now() + PATIENCE)
            await self.worker.finish()
            await self.sender.finish()
        return self.channel.replies[key][-1].text

    async def tickets(self, kind):
        return await self.app.shop.tickets.listing(kind=kind)

    async def rows(self):
        async with self.app.database.read() as connection:
            return {
                name: (await connection.execute(select(table))).all()
                for name, table in metadata.tables.items()
            }

    async def settled(self):
        """Every event is handled, and Redis and SQLite's log are cleared."""
        outbox = metadata.tables["outbox"].c
        due = select(func.count()).where(
            outbox.destination.in_(("events", "history")), outbox.status != "sent"
        )

        async def is_done():
            async with self.app.database.read() as connection:
                return not await connection.scalar(due)

        self.app.signals.notify("outbox")
        await until(is_done, 30)

    async def markers(self, *, in_redis=True):
        """Each one that is found, and where."""
        stores = {
            name: b"\n".join(
                cell if isinstance(cell, bytes) else str(cell).encode() for row in rows for cell in row
            )
            for name, rows in (await self.rows()).items()
        }
        files = [path for path in self.app.directory.data.rglob("*") if path.is_file()]
        stores |= {path.name: path.read_bytes() for path in files}
        assert ("huoji.db" in stores and "huoji.db-wal" in stores) == self.app.database.is_sqlite
        for key in await self.redis.keys() if in_redis else ():
            match await self.redis.type(key):
                case b"list":  # JSON, with Chinese escaped
                    held = [json.loads(item) for item in await self.redis.lrange(key, 0, -1)]
                case b"stream":
                    held = await self.redis.xrange(key)
                case _:
                    held = await self.redis.get(key)
            stores[f"redis {key.decode()}"] = str(held).encode()
        stores = {name: content.lower() for name, content in stores.items()}
        found = {
            name: [store for store, content in stores.items() if marker.lower() in content]
            for name, marker in MARKERS.items()
        }
        return {name: places for name, places in found.items() if places}


def script(request):
    if request.photos:
        return "A parcel for Quoseen."
    return "NO_ANSWER" if request.tools else json.dumps({"summary": "Quosummary"})


@pytest.fixture
async def world(request, tmp_path, redis_url):
    on_postgresql = getattr(request, "param", "") == "postgresql"
    async with AsyncExitStack() as stack:
        enter = stack.enter_async_context
        model, courier = await enter(ModelStandIn(script, heard="Quospoken")), await enter(Kuaidi100StandIn())
        settings = {
            **dict.fromkeys(("huoji_model", "huoji_vision_model", "huoji_transcription_model"), "scripted"),
            "openai_base_url": model.url,
            "redis_url": redis_url,
            "database_url": request.getfixturevalue("postgres_url") if on_postgresql else None,
            # It is refused there, so each event's copy stays in the outbox.
            "huoji_webhook_url": f"{courier.url}/events",
            "huoji_webhook_secret": "a secret for signing events",
        }
        app = await enter(open_shop(tmp_path, config={"retention_days": 30}, **settings, **courier.settings))
        await enter(serving(app))
        world = World(app, model, courier, await enter(Redis.from_url(redis_url)), await enter(visiting(app)))
        working = asyncio.create_task(world.worker.run())
        yield world
        world.worker.stop()
        await working


async def plant(world):
    app, shop, say = world.app, world.app.shop, world.say
    common = {
        "customer_id": "ann",
        "currency": "CNY",
        "ordered_at": clock.now() - timedelta(days=1),
        "paid": 14900,
    }
    bank = Item(name="充电宝", variant="10000mAh", sku="PB-10", paid=14900)
    parcel = Parcel(courier="圆通速递", tracking_number="YT1234567890")
    orders = [
        Order(order_id="M-100", status="shipped", items=[Item(name="台灯")], parcels=[parcel], **common),
        Order(order_id="M-200", status="delivered", items=[Item(name="风扇")], **common),
        Order(order_id="M-300", status="delivered", items=[bank], **common),
    ]
    await import_orders(app.database, orders, clock.now())
    world.courier.scan("yuantong", "YT1234567890", "正在派件，收件人 Quocourier")

    await say("ORD-7770007770", "1234", "ORD-2024-004", "0002", sender_name="Quosender")
    await say("+8613712345678", kind="contact")
    await say((await shop.identity.mint_link("ann")).code)
    assert "Quocourier" in await say("M-100")
    await say("call me Quoname", "I prefer Quopreference", "你们老板 Quoquestion 是哪里人？")
    await say("你们卖打印机吗", "白色红轴的键盘还有吗", "到货了通知我一下")
    await say("你好", quoted="Quoquoted", page=Page(title="Quopage"))
    await say("Quobutton", kind="button")
    await say("Quocaption", attachments=[Attachment(kind="photo", ref="1", mime="image/jpeg")])
    for attachment in (
        Attachment(kind="file", ref="2", name="Quofilename.pdf"),
        Attachment(kind="voice", ref="3", mime="audio/ogg"),
        Attachment(kind="location", name="Quoplace"),
    ):
        await say("", attachments=[attachment])
    await say("M-100 改地址，改成北京市朝阳区幸福路8号 Quoaddress 收")
    await say("M-200 我要退款，Quoreason 不想要了", "确认")
    await say("M-300 充电宝我要换货，换成20000mAh的", "确认")
    await say("我要投诉，你们态度太差了 Quocomplaint", "/human Quohandoff")
    await say("有人吗 Quogroup", key=IN_A_GROUP)

    await world.web.say((await shop.identity.mint_link("ann")).code)
    await world.web.say(photo=b64encode(WEB_PHOTO).decode())
    await world.web.say("Quoweb")
    await world.web.say("ORD-2024-005 改地址，改成上海市浦东新区平安路9号 Quopending 收")

    (refund,), (exchange,), (handoff,) = (
        await shop.refunds.listing(),
        await world.tickets("exchange"),
        await world.tickets("handoff"),
    )
    await shop.staff_refunds.approve(refund.reference, "amy", message="Quoverdict")
    await shop.staff_exchanges.approve(exchange.reference, "amy", message="Quoswap")
    await shop.staff_tickets.add_note(handoff.reference, "amy", "Quonote")
    elsewhere = {"platform": "taobao", "external_id": "1", "customer_id": "ann", "details": "Quoplatform"}
    await shop.tickets.file(TicketRequest(kind="complaint", **elsewhere))
    await world.settled()
    for text in ("Quostaff", "Quoheld"):
        await app.staff_replies.send(handoff.reference, "amy", text, once_key=secrets.token_hex(8))
    async with app.database.write() as connection:
        described = OutgoingFile(id=0, kind="photo", name="label.jpg", mime="image/jpeg")
        await keep_staff_file(connection, ANN, described, STAFF_FILE)
    await shop.staff_tickets.hand_back(handoff.reference, "amy")
    await world.settled()
    await world.sender.finish()
    await MessageSearch(app.database).index_new_lines()

    assert set(MARKERS) - set(await world.markers()) == set()
    rows = await world.rows()
    assert [name for name in (*DELETED, *EMPTIED, "wrong_proofs") if not rows[name]] == []
    return rows


def ledger(rows):
    money = [(row.reference, row.order_id, row.status, row.amount) for row in rows["refunds"]]
    requests = [(row.reference, row.kind, row.order_id, row.items) for row in rows["tickets"]]
    kept = ("refund_balances", "line_balances", "refund_trail", "order_versions")
    return [sorted(map(str, each)) for each in (money, requests, *(rows[name] for name in kept))]


@pytest.mark.parametrize("world", ["sqlite", "postgresql"], indirect=True)
async def test_forget_leaves_no_marker_in_any_store(world):
    before = await plant(world)
    assert "已删除" in await world.say("/forget Quoname")
    await world.settled()

    assert await world.markers() == {}
    after = await world.rows()
    assert [line.text for line in after["transcript"] if line.role != "bot"] == ["/forget"]
    assert [name for name in DELETED - {"transcript", "search_terms"} if after[name]] == []
    assert (
        len(after["search_terms"]) <= 1 and await MessageSearch(world.app.database).find(["Quoaddress"]) == []
    )
    assert {row.customer_id for row in after["conversations"]} == {None}
    assert ledger(after) == ledger(before) and after["wrong_proofs"] == before["wrong_proofs"]

    # The proof that the change of address was waiting for opens the order, and files nothing.
    await world.web.say("ORD-2024-005")
    assert "无线鼠标" in (await world.web.say("0003"))["text"]
    assert len((await world.rows())["tickets"]) == len(before["tickets"])
    assert "Quopending" not in await world.markers()


async def test_retention_erases_the_same_once_it_is_old(world, skip_ahead):
    async def an_hour_passes():
        for seconds, task in schedule.housekeeping(world.app):
            if seconds == 3600:
                await task()

    before = await plant(world)
    await an_hour_passes()
    assert set(await world.markers()) == set(MARKERS)
    for ticket in await world.app.shop.tickets.queue():
        if not ticket.exchange:
            await world.app.shop.staff_tickets.close(ticket.reference, "amy")
    await world.settled()

    skip_ahead(days=31)
    await an_hour_passes()
    # Redis expires its keys by its own clock, and a link lasts until /forget.
    assert set(await world.markers(in_redis=False)) == {"13712345678"}
    after = await world.rows()
    assert {name for name in (*DELETED, "wrong_proofs") if after[name]} <= {"customer_links"}
    assert ledger(after) == ledger(before)


async def test_a_turn_under_way_in_another_chat_does_not_write_the_request_back(world):
    await world.say(
        "ORD-2024-005 改地址，改成上海市浦东新区平安路9号 Quopending 收", key=BOB, customer_id="ann"
    )
    asked, go_on = asyncio.Event(), asyncio.Event()

    async def slowly(_):
        asked.set()
        await go_on.wait()
        return "NO_ANSWER"

    world.model.script = slowly
    running = asyncio.create_task(world.say("运费多少钱？", key=BOB, customer_id="ann"))
    await asked.wait()
    forget = {"kind": "command", "command": "forget", "customer_id": "ann"}
    message = Incoming(key=ANN, account="shop", delivery_key="forget", sender="ann", **forget)
    assert await world.app.gateway.wait(await world.app.gateway.submit(message), clock.now() + PATIENCE)
    go_on.set()
    await running
    assert [request.last for request in world.model.requests[-2:]] == ["运费多少钱？"] * 2
    await world.settled()
    assert "Quopending" not in await world.markers()
