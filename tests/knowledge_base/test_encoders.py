import asyncio
import socket

import numpy as np
import pytest
from structlog.testing import capture_logs

from huoji.knowledge_base.encoders import EncoderUnavailable, load_local_encoder
from huoji.knowledge_base.reranker import Reranker
from tests.encoders import shared_encoder, write_tiny_model


async def test_the_real_encoder_relates_the_two_languages():
    encoder = await shared_encoder()
    vectors = await encoder.embed(
        ["退货政策是什么", "What is the return policy?", "今天天气怎么样", "", "长" * 9000]
    )
    assert vectors.dtype == np.float32
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-5)
    assert vectors[0] @ vectors[1] > 0.8 and vectors[0] @ vectors[2] < 0.2


async def test_a_folder_is_converted_once_even_by_two_at_a_time(tmp_path, monkeypatch):
    write_tiny_model(tmp_path / "tiny")
    one, other = await asyncio.gather(
        *(load_local_encoder(str(tmp_path / "tiny"), tmp_path) for _ in range(2))
    )
    monkeypatch.delattr(asyncio, "create_subprocess_exec")
    warm = await load_local_encoder(str(tmp_path / "tiny"), tmp_path)
    red, blue, _ = await one.embed(["red", "blue", "green " * 99])
    assert one.name == other.name == warm.name
    assert (await warm.embed(["red"]))[0] == pytest.approx(red, abs=0.05)
    assert red @ blue < 0.999


async def test_without_the_hub_a_warning_says_what_to_set(tmp_path, monkeypatch):
    with socket.socket() as refusing, capture_logs() as logs:
        refusing.bind(("127.0.0.1", 0))
        monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{refusing.getsockname()[1]}")
        assert await load_local_encoder(cache_dir=tmp_path) is None
    assert "HF_ENDPOINT" in logs[-1]["event"] and "HUOJI_ENCODER" in logs[-1]["event"]


async def test_concurrent_calls_share_batches_and_a_text_is_encoded_once(provider, remote):
    encoder = remote()
    texts = [f"问题{n}" for n in range(12)]
    together = await asyncio.gather(*(encoder.embed([text]) for text in texts * 2))
    again = await encoder.embed([text.replace("问题", "問題") for text in texts])
    assert [len(batch) for batch in provider.batches] == [10, 2]
    assert np.concatenate(together[:12]) == pytest.approx(again)
    assert again[3] == pytest.approx((await remote().embed([texts[3]]))[0])


async def test_one_caller_giving_up_does_not_fail_another(remote):
    encoder = remote()
    impatient, patient = (asyncio.create_task(encoder.embed(["问题"])) for _ in range(2))
    await asyncio.sleep(0)
    impatient.cancel()
    assert (await patient).shape == (1, 64)


@pytest.mark.parametrize(
    ("failure", "reason"), [(429, "HTTP 429"), ("hang", "in time"), ("garbage", "shape")]
)
async def test_a_failing_endpoint_costs_one_call_and_leaves_keywords(
    start, provider, remote, failure, reason
):
    encoder = remote(timeout=0.5 if failure == "hang" else 10)
    knowledge = await start(encoder)
    provider.failure, provider.calls = failure, 0
    for question in ("啥时候能寄出", "多久发货"):
        findings = await knowledge.search(question)
        assert findings.answerable and "24小时" in findings.hits[0].text
    with pytest.raises(EncoderUnavailable, match=reason):
        await encoder.embed(["问题"])
    assert provider.calls == 1


async def test_passages_get_their_vectors_when_the_endpoint_is_back(start, provider, remote, skip_ahead):
    provider.failure = 500
    knowledge = await start(remote())
    assert knowledge.health.unembedded == 10
    provider.failure = None
    skip_ahead(minutes=1)
    assert (await knowledge.search("多久发货")).answerable
    assert await knowledge.refresh()
    assert knowledge.health.unembedded == 0
    assert (await knowledge.search("多久发货")).answerable


async def test_only_a_changed_passage_or_encoder_is_embedded_again(start, provider, remote, folder):
    await start(remote())
    provider.batches.clear()
    (folder / "shipping.md").write_bytes((folder / "shipping.md").read_bytes().replace(b"24", b"48"))
    await start(remote())
    _, batch = provider.batches
    assert "48小时" in batch[-1] and "包邮" not in "".join(batch)

    provider.dimensions = 32
    knowledge = await start(remote("embed-2"))
    assert "48小时" in (await knowledge.search("多久发货")).hits[0].text
    assert any("包邮" in text for batch in provider.batches for text in batch)


async def test_a_model_swapped_behind_the_same_name_rebuilds(start, provider, remote):
    await start(remote())
    provider.dimensions = 32
    knowledge = await start(remote())
    await knowledge.add_faq("能刻字吗", "不能。")
    assert "24小时" in (await knowledge.search("多久发货")).hits[0].text
    assert knowledge.health.unembedded == 0


async def test_an_encoder_that_finds_everything_alike_can_still_abstain(start, provider, remote):
    provider.offset = 0.4
    knowledge = await start(remote())
    assert not (await knowledge.search("今天天气怎么样")).answerable
    assert (await knowledge.search("退货政策")).answerable


@pytest.mark.parametrize("path", ["/v1/rerank", "/compatible-mode/v1"])
async def test_a_reranker_reorders_and_may_fail(start, provider, cleanup, path):
    reranker = Reranker(provider.url.removesuffix("/v1") + path, "rerank-1", provider.api_key)
    cleanup.push_async_callback(reranker.close)
    knowledge = await start(reranker=reranker)
    provider.favourite = "满99元"
    assert (await knowledge.search("退货运费")).hits[0].label == "运费标准"
    provider.failure = 503
    assert (await knowledge.search("退货运费")).hits[0].label == "退货运费"
