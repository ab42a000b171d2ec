import asyncio

import pytest

from huoji.agents.models import Endpoint, ModelUnavailable, Transcriber
from tests.standins.model import HANG, Garbage, Recording, Status

AMR = b"#!AMR\n" + (b"\x3c" + bytes(31)) * 50


@pytest.fixture
async def transcriber(provider, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    transcriber = Transcriber(Endpoint("ears", provider.url), timeout=2)
    yield transcriber
    await transcriber.close()


@pytest.mark.parametrize(("mime", "name"), [("audio/ogg", "voice.ogg"), ("audio/mpeg", "voice.mp3")])
async def test_voice_becomes_text(provider, transcriber, mime, name):
    provider.heard = " 我的订单到哪了\n"
    assert await transcriber.transcribe(b"sound", mime) == "我的订单到哪了"
    assert provider.recordings == [Recording("ears", name, b"sound")]


async def test_amr_goes_through_ffmpeg_where_there_is_one(provider, transcriber, tmp_path):
    with pytest.raises(ModelUnavailable, match="ffmpeg"):
        await transcriber.transcribe(AMR)
    (tmp_path / "ffmpeg").write_text("#!/bin/sh\nprintf RIFF")
    (tmp_path / "ffmpeg").chmod(0o755)
    assert await transcriber.transcribe(AMR) == "你好"
    assert [(r.filename, r.content) for r in provider.recordings] == [
        ("voice.amr", AMR),
        ("voice.wav", b"RIFF"),
    ]


@pytest.mark.parametrize("heard", [Status(500), Garbage(), Garbage("{}", "application/json"), " "], ids=str)
async def test_every_failure_is_the_same_error(provider, transcriber, heard):
    provider.heard = heard
    with pytest.raises(ModelUnavailable):
        await transcriber.transcribe(b"sound")
    assert len(provider.recordings) == 1


async def test_a_hanging_provider_is_paused_even_if_the_caller_gave_up(provider, transcriber, skip_ahead):
    provider.heard = HANG
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(transcriber.transcribe(b"sound"), 0.05)
    await asyncio.sleep(2.1)
    with pytest.raises(ModelUnavailable, match="paused"):
        await transcriber.transcribe(b"sound")
    provider.heard = "back"
    skip_ahead(seconds=31)
    assert await transcriber.transcribe(b"sound") == "back"
