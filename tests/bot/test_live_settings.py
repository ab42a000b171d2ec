"""A replaced snapshot of huoji.toml reaches a running bot."""

import pytest
from structlog.testing import capture_logs

from huoji.bot.talking import open_terminal
from huoji.config.reloading import ConfigWatcher, apply_config
from huoji.config.shop import ShopConfig
from tests.console.staffing import running_shop
from tests.shops import open_shop, until
from tests.staff.office import AMY, BOSS, open_office, shown


def change(app, **changes):
    """A dict is laid over its section."""
    given = app.config.current.model_dump(by_alias=True, exclude_unset=True)
    for name, value in changes.items():
        given[name] = {**given.get(name, {}), **value} if isinstance(value, dict) else value
    assert apply_config(app.config, ShopConfig.model_validate(given)) == []


async def test_pages_follow_a_saved_file(tmp_path):
    async with running_shop(tmp_path) as shop:
        ann = await shop.staff()
        file = tmp_path / "huoji.toml"
        file.write_text(file.read_text("utf-8").replace('name = "极客商城"', 'name = "青山茶铺"'), "gbk")
        await until(lambda: shop.app.config.current.name == "青山茶铺", 15)
        assert "青山茶铺" in (await ann.get("/console")).text
        assert "青山茶铺" in (await ann.get("/chat")).text


async def test_the_next_turn_follows_new_names_and_rules(tmp_path):
    async with open_shop(tmp_path) as app, open_terminal(app) as terminal:
        change(app, name="青山茶铺", assistant="小茶", refunds={"automatic_limit": 100})
        (greeting,) = await terminal.exchange("one", "/start", "1")
        assert "青山茶铺" in greeting.text and "小茶" in greeting.text
        for line in ("ORD-2024-002 我要退款", "确认"):
            await terminal.exchange("one", line, "1")
        (refund,) = await app.shop.refunds.listing()
        assert refund.status == "awaiting_approval"


async def test_notices_and_commands_follow_a_new_staff_list(tmp_path):
    async with open_office(tmp_path) as office:
        new_group = office.tg.group(-1_009_876_543_210)
        staff = {"telegram_group": new_group.id, "telegram_admin_ids": [AMY], "telegram_ids": []}
        change(office.app, language="zh", staff=staff)
        await office.tg.customer().ask("/human")
        await shown(new_group, "🎫", "转人工")
        new_group.member(office.tg.customer(BOSS)).say(f"/pause@{office.tg.username} bot")
        await shown(new_group, str(BOSS))
        assert await office.app.shop.pause_switches.paused() == {}
        new_group.member(office.tg.customer(AMY)).say(f"/pause@{office.tg.username} bot")
        await until(office.app.shop.pause_switches.paused, 15)
        assert office.group.sent == []


@pytest.fixture
def save(tmp_path):
    """Saves a text as huoji.toml, lets the watcher look at it, and gives the settings."""
    (file := tmp_path / "huoji.toml").write_text('name = "Before"')
    watcher = ConfigWatcher(file, ShopConfig.read(file))

    async def save(text, looks=2):
        file.unlink() if text is None else file.write_text(text)
        for _ in range(looks):
            await watcher.check()
        return watcher.config

    return save


@pytest.mark.parametrize("text", ['name = "After', 'name = "After"\nnmae = 1', "", None])
async def test_a_spoiled_file_changes_nothing_and_is_reported_once(save, text):
    with capture_logs() as logged:
        assert (await save(text, looks=4)).name == "Before"
    assert [each["log_level"] for each in logged] == ["warning"]
    assert (await save('name = "Mended"')).name == "Mended"


async def test_a_file_that_is_still_being_written_is_not_applied(save):
    assert (await save('name = "Half"', looks=1)).name == "Before"
    assert (await save('name = "Half"\nassistant = "Whole"', looks=1)).name == "Before"
