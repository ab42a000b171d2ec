"""Today's code carries on from a database and a backup that the release wrote. See release/make.py."""

import gzip
import json
import secrets
import shutil
from datetime import datetime, timedelta
from pathlib import Path

import pytest

from huoji import clock
from huoji.bot.services import open_services
from huoji.bot.talking import open_terminal
from huoji.console.repository.figures import read_figures
from huoji.messages import ConversationKey, Incoming, Packed
from huoji.ops.backup import restoring
from huoji.ops.backup.archive import open_archive
from huoji.ops.evaluation.sandbox import open_sandbox
from huoji.runtime.factories.database import open_database
from tests.shops import make_shop_directory, open_shop, serving, until
from tests.staff.office import GROUP, shown
from tests.staff.receiver import Receiver
from tests.standins.telegram import TelegramStandIn

RELEASE = Path(__file__).parent / "release"
FACTS = json.loads((RELEASE / "facts.json").read_text("utf-8"))


@pytest.fixture(params=["database", "backup"])
async def folder(request, tmp_path, skip_ahead):
    """The release's shop, a minute after the release stopped."""
    skip_ahead(seconds=(datetime.fromisoformat(FACTS["made_at"]) - clock.now()).total_seconds() + 60)
    folder = tmp_path / "shop"
    if request.param == "database":
        shutil.copytree(RELEASE / "shop", folder, ignore=shutil.ignore_patterns("orders"))
        (folder / "data").mkdir()
        (folder / "data" / "huoji.db").write_bytes(gzip.decompress((RELEASE / "huoji.db.gz").read_bytes()))
        return folder
    with open_archive(RELEASE / "backup.zip") as (archive, manifest), restoring.made_a_shop(folder, archive):
        directory = make_shop_directory(folder, None)
        async with open_database(directory) as database:
            await restoring.restore(directory, database, archive, manifest, replace=False)
    return folder


async def press(app, user, kind, customer=None, index=0):
    """Presses a button that the release sent, and gives the reply's text."""
    button = [each for each in FACTS["buttons"][user] if each["kind"] == kind][index]
    deadline = clock.now() + timedelta(minutes=1)
    message = Incoming(
        key=ConversationKey("terminal", user),
        account="terminal",
        delivery_key=secrets.token_hex(8),
        sender=user,
        kind="button",
        text=button["value"],
        customer_id=customer,
        collect_until=deadline,
    )
    receipt = await app.gateway.submit(message)
    assert await app.gateway.wait(receipt, deadline)
    text = await app.gateway.collect(
        receipt,
        lambda waiting: Packed(
            "\n".join(each.reply.text for each in waiting), {each.id: None for each in waiting}
        ),
    )
    await app.gateway.confirm(receipt)
    return text


async def test_every_conversation_carries_on(folder, subtests):
    async with open_shop(folder, None) as app, open_terminal(app) as terminal:

        async def say(user, line, customer=None):
            return "\n".join(reply.text for reply in await terminal.exchange(user, line, customer))

        async def refunded(order_id):
            return [each.amount for each in await app.shop.refunds.listing(order_id=order_id)]

        with subtests.test("a typed yes confirms the open proposal"):
            await say("typed-yes", "确认", "1")
            assert await refunded("T-1001") == [12000]

        with subtests.test("its button confirms it, once"):
            for _ in range(2):
                await press(app, "pressed-yes", "confirm", "2")
                assert await refunded("T-1002") == [8800]

        with subtests.test("the awaited proof opens the order"):
            assert "铁观音" in await say("proof", "0003")

        with subtests.test("the awaited details make the ticket"):
            await say("details", "上海市徐汇区示例路8号 赵六 13800000004", "4")
            (ticket,) = await app.shop.tickets.listing(conversation="terminal:details")
            assert ticket.order_id == "T-1004" and "示例路8号" in ticket.details

        with subtests.test("a choice leads to a proposal for that order"):
            chosen = FACTS["buttons"]["choice"][1]["label"].split()[0]
            assert chosen in await press(app, "choice", "choice", "5", index=1)
            assert await refunded(chosen) == []
            await say("choice", "确认", "5")
            assert len(await refunded(chosen)) == 1

        with subtests.test("feedback rates the earlier answer"):
            await press(app, "feedback", "feedback")
            figures = await read_figures(app.database, app.config.current.time_zone, 7)
            assert figures.total("helpful") == 1

        with subtests.test("the queued event tells the customer of the approval"):
            assert "T-1007" in await say("event", "你好", "7")

        with subtests.test("the queued reply from staff arrives"):
            assert "您好，我来帮您看看。" in await say("reply", "好的")


async def test_queued_notices_reach_staff(folder):
    async with Receiver() as receiver, TelegramStandIn(rate_limits=False) as telegram:
        group = telegram.group(GROUP)
        settings = {
            "huoji_notify_urls": f"json://{receiver.address}/notices",
            "telegram_bot_token": telegram.token,
            "telegram_api_url": telegram.url,
        }
        async with open_shop(folder, None, **settings) as app, serving(app):
            await shown(group, FACTS["ticket"], "转人工")
            await until(
                lambda: any(FACTS["ticket"] in each["title"] for each in receiver.taken["notices"]), 30
            )


async def test_an_evaluation_reads_the_orders_and_leaves_the_database_as_it_is(folder):
    directory = make_shop_directory(folder, None)
    before = (directory.data / "huoji.db").read_bytes()
    async with open_sandbox(directory) as sandbox, open_services(sandbox) as services:
        assert (await services.shop.orders.get("T-1003")).paid == 6600
    assert (directory.data / "huoji.db").read_bytes() == before


async def test_stored_orders_answer_to_other_spellings_and_get_their_lines_from_the_same_file(folder):
    async with open_services(make_shop_directory(folder, None)) as services:
        identity = services.shop.identity
        visitor = await identity.visitor("terminal", "7", "7")
        before = await identity.order(visitor, "t1007")
        assert (before.order_id, before.paid, before.items[0].paid) == ("T-1007", 80_000, None)

        importer, file = services.order_importer, next((RELEASE / "shop" / "orders").iterdir())
        export = await importer.read(file.name, file.read_bytes(), await importer.options())
        await importer.store(export, before.known_at)
        [line] = (await identity.order(visitor, "T-1007")).items
        assert (line.key, line.paid) == (before.items[0].key, 80_000)
