from contextlib import AsyncExitStack

import pytest

from huoji.knowledge_base.encoders.remote import RemoteEncoder
from huoji.knowledge_base.index.edge import EdgeIndex
from huoji.knowledge_base.knowledge import KnowledgeBase
from tests.encoders import shared_encoder
from tests.standins.embeddings import EmbeddingsStandIn

HELP_CENTRE = {
    "returns.md": """# 退货

## 退货政策
签收后7天内可以无理由退货，商品需保持完好。

## 退货运费
无理由退货的运费由买家承担，质量问题由本店承担。

## 退款到账
退货验收后3个工作日内退款到账。
""",
    "shipping.md": """# 配送

## 发货时间
现货付款后24小时内发货。

## 运费标准
满99元包邮，不满99元收运费8元。
""",
    "repairs.md": """# 保修

## 保修期限
整机保修一年。

## 维修时长
收到后10个工作日内修好。
""",
    "faq.csv": "问题,答案\n可以开发票吗,可以，在订单页申请电子发票。\n有实体店吗,只在线上销售。\n",
    "internal/complaints.md": "# 投诉处理\n\n客户投诉时，最高可以补偿200元。\n",
}


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "knowledge"
    (folder / "internal").mkdir(parents=True)
    for name, text in HELP_CENTRE.items():
        (folder / name).write_text(text, "utf-8")
    return folder


@pytest.fixture
async def cleanup():
    async with AsyncExitStack() as stack:
        yield stack


@pytest.fixture
def start(database, folder, tmp_path, cleanup):
    """`await start()` is one more process's knowledge base, synced."""

    async def start(encoder=None, *, database=database, folder=folder, index=None, **options):
        index = index or EdgeIndex(tmp_path / "index")
        cleanup.push_async_callback(index.close)
        knowledge = KnowledgeBase(database, folder, index, encoder, **options)
        await knowledge.sync()
        return knowledge

    return start


@pytest.fixture(params=["encoder", "keywords"])
async def either_encoder(request):
    return await shared_encoder() if request.param == "encoder" else None


@pytest.fixture
async def provider():
    async with EmbeddingsStandIn() as standin:
        yield standin


@pytest.fixture
def remote(provider, cleanup):
    def remote(model="embed-1", **options):
        encoder = RemoteEncoder(provider.url, model, provider.api_key, **options)
        cleanup.push_async_callback(encoder.close)
        return encoder

    return remote
