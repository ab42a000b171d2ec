"""`huoji serve` on a disk that really runs out of room."""

import subprocess
import sys
from contextlib import suppress

import aiohttp
import pytest
from sqlalchemy import text
from sqlalchemy.exc import DBAPIError

from huoji.files import disk
from huoji.files.disk import Room
from huoji.knowledge_base.index import IndexUnavailable, Probe, edge
from huoji.store.database import Database, is_outage
from huoji.store.migrations import migrate
from huoji.store.space import is_full
from tests.processes import Deployment
from tests.shops import until
from tests.standins.telegram import TelegramStandIn
from tests.standins.wechat import WeChatStandIn
from tests.store.queueing import accept, message

MEGABYTE = 1_000_000


class SmallDisk:
    def __init__(self, folder):
        self.folder = folder
        self._filler = folder / "filler"

    def leave(self, megabytes):
        with self._filler.open("ab", buffering=0) as file, suppress(OSError):
            while disk.room_at(self.folder).free > megabytes * MEGABYTE:
                file.write(bytes(MEGABYTE))

    def empty(self):
        self._filler.unlink()


@pytest.fixture
def small_disk(tmp_path):
    (folder := tmp_path / "disk").mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=80m", "tmpfs", folder]
    if sys.platform != "linux" or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("mounting a small file system takes root on Linux")
    yield SmallDisk(folder)
    subprocess.run(["umount", "--lazy", folder], check=True)


async def readiness(served):
    async with aiohttp.request("GET", f"{served.url}/readyz") as response:
        return response.status, await response.text()


async def is_ready(served):
    return (await readiness(served))[0] == 200


async def has_news(staff, words):
    return await until(lambda: any(words in each.text for each in staff.received))


def telegram_shop(folder, telegram, admin, **settings):
    settings |= {"TELEGRAM_BOT_TOKEN": telegram.token, "TELEGRAM_API_URL": telegram.url}
    shop = Deployment(folder, HUOJI_ENCODER="off", **settings)
    (folder / "huoji.toml").write_text(f"[staff]\ntelegram_admin_ids = [{admin.id}]\n")
    return shop


async def test_it_warns_before_tells_the_truth_during_and_recovers_after(tmp_path, small_disk):
    async with TelegramStandIn(rate_limits=False) as telegram, WeChatStandIn(time_limit=1) as wechat:
        admin, customer = telegram.customer(), telegram.customer()
        admin.say("/start")
        data = {"HUOJI_DATA_DIR": str(small_disk.folder / "data")}
        async with telegram_shop(tmp_path / "shop", telegram, admin, **data | wechat.environment) as shop:
            served = await shop.serve()
            wechat.callback_url = f"{served.url}/wechat"
            assert "线下门店" in (await customer.ask("你们有实体店吗？")).text

            small_disk.leave(6)
            await has_news(admin, "磁盘快满了")
            assert await is_ready(served)
            (shop.folder / "knowledge" / "parking.md").write_text("# 有停车位吗？\n\n门口有三个车位。")
            await until(lambda: "The index cannot be used" in served.log)
            assert "三个车位" in (await customer.ask("有停车位吗？")).text

            small_disk.leave(0)
            (shop.folder / "knowledge" / "pets.md").write_text("# 可以带宠物吗？\n\n欢迎带猫来。")
            await has_news(admin, "磁盘已满")
            assert await readiness(served) == (503, "the disk is full, so nothing can be stored")
            doctor = await shop.run("doctor", HUOJI_PORT=str(served.port))
            assert doctor.status == 1 and "is full. Free some space" in doctor.out
            # SQLite writes its log over and over, so it takes a few more messages.
            follower = wechat.customer()
            for _ in range(500):
                if (seen := (await follower.say("你好")).seen) and seen.how == "failure":
                    break
            assert seen.how == "failure"
            customer.say("可以礼品包装吗？")

            small_disk.empty()
            assert "贺卡" in (await customer.next_message()).text
            await has_news(admin, "已恢复回复")
            await has_news(admin, "已恢复充足")
            await until(lambda: served.log.count("Documents changed") == 3)
            assert "带猫" in (await customer.ask("可以带宠物吗？")).text
            assert await is_ready(served) and await served.stop() == 0


@pytest.mark.skipif(sys.platform != "linux", reason="prlimit is Linux's")
async def test_a_limit_that_free_space_does_not_show_loses_no_message(tmp_path):
    import resource

    async with TelegramStandIn(rate_limits=False) as telegram:
        admin, customer = telegram.customer(), telegram.customer()
        admin.say("/start")
        async with telegram_shop(tmp_path / "shop", telegram, admin) as shop:
            served = await shop.serve()
            assert "线下门店" in (await customer.ask("你们有实体店吗？")).text
            await until(lambda: not telegram.updates.unconfirmed)
            _, most = usual = resource.getrlimit(resource.RLIMIT_FSIZE)

            resource.prlimit(served.process.pid, resource.RLIMIT_FSIZE, (0, most))  # the log's file too
            customer.say("可以礼品包装吗？")
            await has_news(admin, "磁盘已满")
            assert not await is_ready(served) and len(telegram.updates.unconfirmed) == 1

            resource.prlimit(served.process.pid, resource.RLIMIT_FSIZE, usual)
            assert "贺卡" in (await customer.next_message()).text
            await until(lambda: is_ready(served))


async def test_postgresql_that_takes_no_writes_is_full_until_it_does(postgres_url):
    database, admin = Database(postgres_url), Database(postgres_url)
    await migrate(database)

    async def take_writes(answer):
        async with admin.read() as connection:
            await connection.execute(text("SET default_transaction_read_only = off"))
            name, read_only = database.url.database, "off" if answer else "on"
            await connection.execute(
                text(f"ALTER DATABASE {name} SET default_transaction_read_only = {read_only}")
            )
        await database.close()

    await take_writes(False)
    with pytest.raises(DBAPIError) as refusal:
        await accept(database, message())
    assert is_outage(refusal.value) and await is_full(database)
    await take_writes(True)
    assert not await is_full(database) and await accept(database, message())
    await database.close()
    await admin.close()


async def test_the_index_is_not_written_without_room(tmp_path, monkeypatch):
    index, probe = edge.EdgeIndex(tmp_path), Probe([1.0], [1], [1.0])
    await index.open("a", 1)
    await index.add("a", [(1, probe)])
    monkeypatch.setattr(edge, "room_at", lambda _: Room(MEGABYTE, 1000 * MEGABYTE))
    for change in (index.add("a", [(2, probe)]), index.remove("a", [1]), index.open("a", 1)):
        with pytest.raises(IndexUnavailable, match="less than 32 MB"):
            await change
    assert await index.nearest("a", probe, 5) == {1}
    await index.close()
