"""The files that deploy Huoji, and the page of settings, agree with the program."""

import configparser
import json
import re
import sys
from asyncio import create_subprocess_exec
from pathlib import Path

import yaml

from huoji.adapters.registry import plugins
from huoji.bot.serve import GRACE_SECONDS
from huoji.config.settings import Settings
from huoji.config.shop import ShopConfig
from tests.shops import open_shop, serving

ROOT = Path(__file__).parent.parent
SETTINGS = Settings.variable_names() | {"HUOJI_SHOP"}
DOCKERFILE = (ROOT / "Dockerfile").read_text().replace("\\\n", " ")
SERVICES = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"]


def page(name):
    return (ROOT / "docs" / name).read_text("utf-8")


def test_the_settings_page_names_every_setting_and_no_other():
    listed = set(re.findall(r"^\| `([^`]+)`", page("settings.md"), re.MULTILINE))
    keys = {field.alias or name for name, field in ShopConfig.model_fields.items()}
    keys |= {plugin.name for plugin in plugins() if plugin.options.model_fields}
    read_by_libraries = {"HF_ENDPOINT", "LANGSMITH_TRACING", "XDG_CACHE_HOME"}
    assert {name.strip("[]") for name in listed} == SETTINGS | keys | read_by_libraries


def test_the_operations_page_names_every_metric():
    metrics = re.findall(r'"(huoji_\w+)"', (ROOT / "huoji/runtime/metrics.py").read_text())
    assert metrics and [name for name in metrics if name not in page("operations.md")] == []


def test_only_real_settings_are_set():
    unit = (ROOT / "deploy/huoji.service").read_text()
    assert {*re.findall(r"(HUOJI_\w+)=", DOCKERFILE + unit), *SERVICES["huoji"]["environment"]} <= SETTINGS


def test_the_image_is_given_what_it_copies_and_does_not_run_as_root():
    copied = {
        name for line in re.findall(r"^COPY (?!--)(.+)", DOCKERFILE, re.M) for name in line.split()[:-1]
    }
    assert copied == set(re.findall(r"^!(.+)", (ROOT / ".dockerignore").read_text(), re.M))
    assert re.findall(r"^USER (\d+)", DOCKERFILE, re.M) == ["10001"]


def test_compose_has_no_default_password_and_publishes_one_local_port():
    assert [port for each in SERVICES.values() for port in each.get("ports", ())] == ["127.0.0.1:8080:8080"]
    for service in SERVICES.values():
        for name, value in service["environment"].items():
            if re.search("PASSWORD|KEY|AUTH|DATABASE_URL|REDIS_URL", name):
                assert re.search(r"\$\{\w+:\?\}", value), name


def test_turns_in_flight_get_their_time_before_a_kill():
    unit = configparser.ConfigParser()
    unit.read(ROOT / "deploy/huoji.service")
    assert unit.getint("Service", "TimeoutStopSec") > GRACE_SECONDS + 5
    assert int(SERVICES["huoji"]["stop_grace_period"].removesuffix("s")) > GRACE_SECONDS + 5


async def test_the_images_health_check_tells_a_running_bot_from_a_stopped_one(tmp_path):
    _, *arguments = json.loads(re.search(r"^HEALTHCHECK .*CMD (.+)", DOCKERFILE, re.M)[1])

    async def check(port):
        process = await create_subprocess_exec(sys.executable, *arguments, env={"HUOJI_PORT": str(port)})
        return await process.wait()

    async with open_shop(tmp_path) as app:
        async with serving(app, "worker"):
            assert await check(app.directory.settings.huoji_port) == 0
        assert await check(app.directory.settings.huoji_port) == 1
