import logging
import os
import re

import pytest
import structlog

from huoji.bot.find_shop import find_shop_directory
from huoji.bot.logs import configure_logs
from huoji.bot.new_shop import SAMPLES, create_shop
from huoji.config.errors import SetupError
from huoji.config.paths import with_values
from huoji.config.settings import Settings
from huoji.config.shop import ShopConfig
from tests.processes import environment


@pytest.fixture(autouse=True)
def own_environment(monkeypatch):
    monkeypatch.setattr(os, "environ", environment())


def uncommented(path):
    return re.sub(r"(?m)^#(?=\S)", "", path.read_text())


def test_a_new_shops_files_show_only_settings_that_exist(tmp_path):
    (tmp_path / "huoji.toml").write_text(uncommented(SAMPLES / "empty" / "huoji.toml"))
    assert ShopConfig.read(tmp_path / "huoji.toml").refunds.automatic_limit == 500
    names = set(re.findall(r"(?m)^(\w+)=", uncommented(SAMPLES / "env.example")))
    assert names - Settings.variable_names() == {"HF_ENDPOINT"}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
def test_settings_saved_by_windows_read_the_same(tmp_path, encoding):
    (tmp_path / "huoji.toml").write_text('# 店铺的基本设置\r\nname = "我的茶叶店"\r\n', encoding)
    (tmp_path / ".env").write_text(
        "HUOJI_PORT=9000\r\n# 这是微信的设置\r\nOPENAI_API_KEY=a${b}\r\n", encoding
    )
    directory = find_shop_directory(tmp_path)
    assert (directory.config.name, directory.settings.huoji_port, directory.settings.openai_api_key) == (
        "我的茶叶店",
        9000,
        "a${b}",
    )


def test_the_samples_orders_stay_out_of_a_real_shops_storage(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    create_shop(tmp_path / "real", None)
    os.environ["HUOJI_DATA_DIR"] = str(tmp_path / "data")
    assert find_shop_directory(None).data != find_shop_directory(tmp_path / "real").data
    os.environ["DATABASE_URL"] = "postgresql://127.0.0.1/real"
    with pytest.raises(SetupError, match="--shop"):
        find_shop_directory(None)


@pytest.mark.parametrize("as_json", [False, True])
def test_no_secret_or_phone_number_reaches_the_log(capsys, monkeypatch, as_json):
    monkeypatch.setattr(logging.root, "handlers", [])
    settings = Settings(telegram_bot_token="123:TOKEN-X", database_url="postgresql://u:hunter22@db/x")
    configure_logs(as_json=as_json, secrets=settings.secrets(), level=logging.INFO)
    try:
        try:
            raise OSError("POST /bot123:TOKEN-X/getMe for 13912345678")
        except OSError:
            structlog.get_logger().exception("ours", password="hunter22")
            logging.getLogger("library").exception("theirs")
    finally:
        structlog.reset_defaults()
    logged = capsys.readouterr().err
    assert "ours" in logged and "theirs" in logged
    assert not any(secret in logged for secret in ("TOKEN-X", "hunter22", "13912345678"))


def test_default_names_follow_the_shops_language():
    english = with_values(ShopConfig(), {"language": "en"})
    assert (english.name, english.assistant) == ("My shop", "Huoji")
    assert with_values(english, {"language": "zh"}).assistant == "小G"
    assert with_values(english, {"assistant": "小G"}).assistant == "小G"


@pytest.mark.parametrize(
    ("toml", "cause"),
    [
        ('[staff]\nhours = ["9-18"]', "staff.hours.0: write hours as"),
        ('[staff]\nworkdays = ["monday"]', "staff.workdays.0: "),
        ("[staff]\nhours = []", "at least 1 item"),
        ('[knowledge]\nsynonyms = [["parcel"]]', "at least 2 items"),
    ],
)
def test_one_mistake_is_told_once(tmp_path, toml, cause):
    with pytest.raises(SetupError) as refused:
        ShopConfig.parse(toml.encode(), tmp_path)
    _, mistake = str(refused.value).splitlines()
    assert cause in mistake
