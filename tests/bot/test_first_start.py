"""`huoji serve` answers before the encoder is there, and takes it into use without a restart."""

import asyncio
from contextlib import AsyncExitStack

from structlog.testing import capture_logs

from huoji.bot import supervisor
from huoji.knowledge_base.encoders import EncoderUnavailable, pending
from huoji.runtime import background_work
from tests.console.staffing import RunningShop, hears
from tests.encoders import shared_encoder
from tests.shops import make_shop_directory, until
from tests.standins.telegram import TelegramStandIn


class SlowDownload:
    """Fails once, and then stands still half way until it may finish."""

    def __init__(self, encoder):
        self.may_begin, self.may_finish = asyncio.Event(), asyncio.Event()
        self._encoder, self.name, self.embedded, self._attempts = encoder, encoder.name, [], 0

    async def prepare(self, model, cache_dir, progress):
        self._attempts += 1
        if self._attempts == 1:
            raise EncoderUnavailable("no route to the hub")
        await self.may_begin.wait()
        progress(240, 480, "")
        await self.may_finish.wait()
        return self

    async def embed(self, texts):
        self.embedded += texts
        return await self._encoder.embed(texts)


async def test_customers_are_answered_while_the_encoder_is_on_its_way(tmp_path, monkeypatch):
    download, apps, stop = SlowDownload(await shared_encoder()), [], asyncio.Event()
    monkeypatch.setattr(pending, "prepare_local_encoder", download.prepare)
    monkeypatch.setattr(pending, "FIRST_RETRY_SECONDS", 0)
    monkeypatch.setattr(background_work, "SHOWN_AFTER_SECONDS", 0)
    serve = supervisor.serve
    monkeypatch.setattr(supervisor, "serve", lambda app, *a, **k: apps.append(app) or serve(app, *a, **k))

    async with AsyncExitStack() as stack:
        logs = stack.enter_context(capture_logs())
        telegram = await stack.enter_async_context(TelegramStandIn(rate_limits=False))
        directory = make_shop_directory(
            tmp_path, telegram_bot_token=telegram.token, telegram_api_url=telegram.url
        )
        (tmp_path / "knowledge" / "bad.md").write_text('---\ntitle: "\\ud83d"\n---\nText.')
        told = []
        server = asyncio.create_task(supervisor.supervise(directory, "all", stop, told.append))
        stack.push_async_callback(asyncio.wait_for, server, 60)
        stack.callback(stop.set)

        def logged(event):
            return until(lambda: next((each for each in logs if each["event"] == event), None), 300)

        await until(lambda: told)
        shop = RunningShop(stack, apps[0], told, telegram, None)
        ann, customer = await shop.staff(), await shop.customer()
        customer.say("退货政策是什么")  # before any document is read
        await logged("Answering customers")
        await hears(customer, "无理由")
        assert (await logged("A document was left out"))["file"] == "bad.md"
        assert "searches by keywords and keeps trying" in (await ann.get("/console")).text

        download.may_begin.set()
        await logged("Preparing the encoder: 240 of 480 MB")
        assert "preparing the search model 240 / 480 MB" in (await ann.get("/console")).text
        chinese = await ann.get("/console", headers={"Accept-Language": "zh"})
        assert "下载并准备检索模型 240 / 480 MB" in chinese.text

        download.may_finish.set()
        await logged("Caught up")
        assert "search model" not in (await ann.get("/console")).text
        await shop.app.assistant.dependencies.classifier.classify("where is it")
        assert download.embedded[-1] == "where is it"
        assert any(hit.closeness for hit in (await shop.app.knowledge.search("退货政策是什么")).hits)
