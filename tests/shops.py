"""A shop on disk, and the whole bot on it inside the test's own process."""

import asyncio
import os
import shutil
import tempfile
from contextlib import asynccontextmanager, nullcontext
from pathlib import Path
from unittest.mock import patch

from huoji.agents.understanding.intents import classifier
from huoji.bot import app as app_module
from huoji.bot import supervisor
from huoji.bot.new_shop import create_shop
from huoji.bot.serve import serve
from huoji.config.directory import ShopDirectory
from huoji.config.settings import Settings
from huoji.config.shop import ShopConfig
from tests.encoders import shared_encoder
from tests.servers import free_port

_scratch = tempfile.TemporaryDirectory(prefix="huoji-test-")
_trained_model, _models = classifier.trained_model, {}


def make_shop_directory(folder, sample="geek-mall", config=None, **settings):
    """`config` is laid over the sample's huoji.toml, section by section. `settings` are in lower case."""
    if not (folder / "huoji.toml").exists():
        create_shop(folder, sample)
    given = ShopConfig.read(folder / "huoji.toml").model_dump(by_alias=True, exclude_unset=True)
    for name, value in (config or {}).items():
        given[name] = {**given.get(name, {}), **value} if isinstance(value, dict) else value
    settings = {"huoji_port": free_port(), "huoji_rate_limits": False} | settings
    with patch.dict(os.environ, clear=True):
        return ShopDirectory(folder, folder / "data", ShopConfig.model_validate(given), Settings(**settings))


async def _shared_model(encoder, cache_dir, own_examples, progress):
    key = encoder and encoder.name, repr(own_examples)
    if key not in _models:
        _models[key] = await _trained_model(encoder, cache_dir, own_examples, progress)
    return _models[key]


def _count_as_imported(folder, template):
    """An unchanged order or product file gets the template's time, by which its import is known."""
    for original in (*template.glob("orders/*"), *template.glob("products/*")):
        own = folder / original.relative_to(template)
        if own.exists() and own.read_bytes() == original.read_bytes():
            shutil.copystat(original, own)


@asynccontextmanager
async def open_shop(folder, sample="geek-mall", config=None, **settings):
    """Gives the `App`. The encoder, the classifier and a sample's embeddings are made once for all tests."""
    encoder = await shared_encoder()
    directory = make_shop_directory(folder, sample, config, **settings)
    with (
        patch.object(app_module, "open_encoder", lambda _: nullcontext(encoder)),
        patch.object(classifier, "trained_model", _shared_model),
    ):
        if sample and not directory.data.exists() and not directory.settings.database_url:
            template = Path(_scratch.name) / sample
            if not template.exists():
                async with app_module.open_app(make_shop_directory(template, sample)):
                    pass
            shutil.copytree(template / "data", directory.data)
            _count_as_imported(folder, template)
        async with app_module.open_app(directory) as app:
            yield app


@asynccontextmanager
async def serving(app, role="all"):
    """`huoji serve` as a task. Gives the lines that it tells the owner; it is at `settings.public_url`."""
    stop, told = asyncio.Event(), []
    task = asyncio.create_task(serve(app, role, stop, told.append))
    await until(lambda: task.done() or listening(app.directory.settings.huoji_port))
    try:
        if task.done():
            task.result()
        yield told
    finally:
        stop.set()
        await task


@asynccontextmanager
async def supervised(directory, role="all"):
    """`huoji serve` with its restarts. Gives the lines that it tells the owner."""
    encoder, stop, told = await shared_encoder(), asyncio.Event(), []
    with patch.object(supervisor, "open_encoder", lambda _, wait: nullcontext(encoder)):
        task = asyncio.create_task(supervisor.supervise(directory, role, stop, told.append))
        await until(lambda: task.done() or listening(directory.settings.huoji_port))
    try:
        if task.done():
            task.result()
        yield told
    finally:
        stop.set()
        await task


async def listening(port):
    try:
        _, writer = await asyncio.open_connection("127.0.0.1", port)
    except OSError:
        return False
    writer.close()
    return True


async def until(condition, seconds=90):
    """The first true result of `condition`, which may be async."""
    async with asyncio.timeout(seconds):
        while True:
            result = condition()
            if result := await result if asyncio.iscoroutine(result) else result:
                return result
            await asyncio.sleep(0.02)
