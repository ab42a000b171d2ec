"""The console's settings beside huoji.toml and the environment."""

from dataclasses import replace
from functools import partial

import pytest

from huoji.config.connections import connections
from huoji.config.notice_addresses import is_plain_notice_address
from huoji.config.reloading import ConfigWatcher
from huoji.config.shop import ShopConfig
from huoji.ops.backup.archive import open_archive
from huoji.ops.backup.restoring import restore
from huoji.ops.backup.saving import back_up
from huoji.runtime.settings.editor import ChangeRefused, SettingsEditor
from huoji.runtime.settings.follower import SettingsFollower
from huoji.store import settings as store
from tests.shops import make_shop_directory

LIMIT = "refunds.automatic_limit"
MODEL = {"huoji_model": "chat", "openai_base_url": "http://127.0.0.1:9/v1", "openai_api_key": "sk-console"}


class Process:
    def __init__(self, follower, database):
        self.follower, self.editor = follower, SettingsEditor(follower, database)
        self.file = follower.written.folder / "huoji.toml"

    @classmethod
    async def start(cls, folder, database, **environment):
        directory = make_shop_directory(folder, None, **environment)
        file = ConfigWatcher(folder / "huoji.toml", directory.config)
        async with database.read() as connection:
            return cls(SettingsFollower(directory, file, await store.read(connection), database), database)

    @property
    def config(self):
        return self.follower.config.current

    @property
    def settings(self):
        return self.follower.merged.directory.settings

    async def write(self, text):
        self.file.write_text(text)
        await self.follower.follow()
        await self.follower.follow()

    async def connect(self, name, values):
        await self.editor.connect(await self.editor.draft(connections()[name], values, ()), "Ann")


@pytest.fixture
def start(tmp_path, database):
    return partial(Process.start, tmp_path / "shop", database)


async def test_the_later_change_of_each_setting_stands(tmp_path, any_database):
    start = partial(Process.start, tmp_path / "shop", any_database)
    one = await start()
    await one.editor.change({LIMIT: 200, "name": "123", "retention_days": 30.5}, {}, "Ann")
    await one.write('name = "我的小店"\nassistant = "Pip"')
    assert (one.config.name, one.config.assistant, one.config.refunds.automatic_limit) == ("123", "Pip", 200)
    await one.write('name = "我的小店"\n[refunds]\nautomatic_limit = 100')
    assert (one.config.retention_days, one.config.refunds.automatic_limit) == (30.5, 100)
    await one.write('name = "我的小店"')
    assert one.config.refunds.automatic_limit == 500
    latest, *_ = await one.editor.history(5)
    assert (latest.name, latest.before, latest.after, latest.staff) == (LIMIT, "200", "100", None)

    one.file.write_text('name = "While it was stopped"')
    assert (await start()).config.name == "While it was stopped"


async def test_a_process_that_has_not_seen_the_file_yet_keeps_a_later_change(start):
    one, two = await start(), await start()
    await one.write("[refunds]\nautomatic_limit = 100")
    await one.editor.change({LIMIT: 200}, {}, "Ann")
    for _ in range(3):
        await two.follower.follow()
        assert two.config.refunds.automatic_limit == 200


async def test_a_file_that_contradicts_the_console_wins_that_section(start):
    one = await start()
    await one.editor.change({"staff.holidays": ["2027-10-01"], LIMIT: 200}, {}, "Ann")
    await one.write("[staff]\nmake_up_workdays = [2027-10-01]")
    assert (one.config.staff.holidays, one.config.refunds.automatic_limit) == ((), 200)


async def test_what_services_are_built_from_waits_for_a_restart(start):
    one = await start()
    await one.editor.change({"currency": "USD", "assistant": "Pip"}, {}, "Ann")
    assert (one.config.currency, one.config.assistant) == ("CNY", "Pip")
    assert (await start()).config.currency == "USD"


@pytest.mark.parametrize("name", ["tools", "import.folder", "products", "products.folder", "orders.api_url"])
async def test_no_code_folder_or_keys_address_is_set(start, name):
    with pytest.raises(ChangeRefused):
        await (await start()).editor.change({name: "x"}, {}, "Ann")


@pytest.mark.parametrize("key", ["openai_api_key", "huoji_vision_api_key"])
async def test_a_key_in_the_environment_is_sent_to_no_address_from_the_console(start, key):
    await (await start()).connect("model", MODEL)
    later = await start(**{key: "sk-environment"})
    assert (later.settings.openai_base_url, later.follower.set_aside) == (None, {"model"})
    await later.connect("model", MODEL | {"huoji_model_preset": "kimi"})
    assert getattr(later.settings, key) == "sk-environment"
    assert (later.settings.huoji_model, later.settings.openai_base_url) == ("chat", None)
    assert later.settings.huoji_model_preset is None


async def test_the_environment_wins_and_gets_no_key_for_another_address(start):
    await (await start()).connect("model", MODEL)
    named = (await start(huoji_model="other")).settings
    assert (named.huoji_model, named.openai_api_key) == ("other", "sk-console")
    assert (await start(openai_base_url="http://127.0.0.1:10/v1")).settings.openai_api_key is None


async def test_a_restore_brings_the_settings_and_leaves_the_keys(tmp_path, database, start):
    one = await start()
    await one.editor.change({LIMIT: 200, "retention_days": 30}, {}, "Ann")
    directory = replace(one.follower.written, data=tmp_path)
    await back_up(directory, database, tmp_path / "backup.zip")
    await one.editor.change({LIMIT: 300}, {}, "Ann")
    await one.connect("model", MODEL)
    with open_archive(tmp_path / "backup.zip") as (archive, manifest):
        await restore(directory, database, archive, manifest, replace=True)
    restored = await start()
    assert (restored.config.refunds.automatic_limit, restored.config.retention_days) == (200, 30)
    assert restored.settings.openai_api_key == "sk-console"
    assert ShopConfig.read(one.file).refunds.automatic_limit == 500


def test_notice_addresses_name_no_file():
    plain = [
        "https://qyapi.weixin.qq.com/cgi-bin/webhook/send?key=1",
        "mailtos://a:b@example.com?to=c@d.example",
    ]
    others = [
        "syslog://",
        "mailtos://a:b@example.com?to=c;pgpkey=key.asc",
        "https://a.example/#?%74emplate=t",
    ]
    assert [url for url in plain + others if is_plain_notice_address(url)] == plain
