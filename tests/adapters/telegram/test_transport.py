import asyncio
import logging
import socket
import traceback
from contextlib import asynccontextmanager

import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer
from telegram.error import NetworkError

from huoji.adapters.ports import Misconfigured, TooLarge
from huoji.adapters.telegram import transport
from huoji.messages import Attachment


async def test_check_says_as_whom(tg, connect):
    channel = connect(token=f" {tg.token}\n", api_url=f"{tg.url}/")
    assert await channel.check() == "@shop_bot, by polling."
    assert await channel.username() == "shop_bot"
    tg.privacy = True
    assert "/setprivacy" in await channel.check()


async def test_check_names_the_setting(connect):
    with pytest.raises(Misconfigured, match="TELEGRAM_BOT_TOKEN"):
        await connect(token="1:wrong").check()
    with pytest.raises(Misconfigured, match="TELEGRAM_PROXY must look like"):
        await connect(proxy="127.0.0.1").check()
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(Misconfigured, match="Check the network"):
            await connect(api_url=f"http://127.0.0.1:{closed.getsockname()[1]}").check()


async def test_a_call_that_hangs_times_out(tg, connect, monkeypatch):
    monkeypatch.setattr(transport, "CALL_SECONDS", 0.05)
    tg.stall("getMe", 30)
    with pytest.raises(Misconfigured, match="Timed out"):
        await connect().check()


async def test_the_token_is_in_no_error_and_no_log(tg, connect, caplog):
    async def quote_the_address(request):
        return web.Response(status=502, text=f"No way to {request.path}")

    caplog.set_level(logging.DEBUG)
    caplog.set_level(logging.ERROR, "aiohttp.access")
    caplog.handler.setLevel(logging.DEBUG)
    shown = []
    async with RawTestServer(quote_the_address) as broken:
        for api_url in (str(broken.make_url("")), "no-scheme"):
            channel = connect(api_url=api_url)
            with pytest.raises(NetworkError) as raised:
                await channel.bot.get_me()
            shown += [repr(channel.bot), *traceback.format_exception(raised.value)]
    assert "<token>" in "".join(shown)
    assert tg.token.partition(":")[2] not in "".join(shown) + caplog.text


async def test_a_photo_is_downloaded(tg, channel, gateway):
    tg.customer().send_photo(b"jpeg" * 50_000)
    [message] = await gateway.received()
    assert await channel.download(message.attachments[0], 200_000) == b"jpeg" * 50_000


@pytest.mark.parametrize(
    ("actual", "declared", "limit", "calls"),
    [(101, 101, 100, 0), (101, None, 100, 1), (21 * 2**20, None, 2**30, 1)],
)
async def test_a_large_file_is_refused(tg, connect, actual, declared, limit, calls):
    attachment = Attachment(kind="file", ref=tg.upload(bytes(actual))["file_id"], size=declared)
    with pytest.raises(TooLarge):
        await connect().download(attachment, limit)
    assert tg.calls["getFile"] == calls


async def test_the_bot_can_upload_a_file(tg, connect):
    await connect().bot.send_document(tg.customer().id, b"content", filename="发票.pdf", caption="附件")
    assert [(sent.file, sent.text) for sent in tg.sent] == [(b"content", "附件")]


@asynccontextmanager
async def proxy_to(tg, scheme):
    """Leads to the stand-in whatever it is asked for. Yields its address and the count of connections."""
    connections = []

    async def pipe(reader, writer):
        while data := await reader.read(65536):
            writer.write(data)
        writer.close()

    async def serve(reader, writer):
        connections.append(writer)
        if scheme != "http":
            for answer in (b"\x05\x00", b"\x05\x00\x00\x01" + bytes(6)):
                await reader.read(512)
                writer.write(answer)
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", int(tg.url.rpartition(":")[2]))
        await asyncio.gather(pipe(reader, far_writer), pipe(far_reader, writer))

    async with await asyncio.start_server(serve, "127.0.0.1", 0) as server:
        yield f"{scheme}://127.0.0.1:{server.sockets[0].getsockname()[1]}", connections


@pytest.mark.parametrize("scheme", ["http", "socks5", "socks5h"])
async def test_the_proxy_serves_its_own_channel_alone(tg, connect, scheme):
    async with proxy_to(tg, scheme) as (proxy, connections):
        channel = connect(proxy=proxy)
        assert await channel.username() == await connect().username() == "shop_bot"
        assert len(connections) == 1
        await channel.close()
        await tg.until(connections[0].is_closing)
