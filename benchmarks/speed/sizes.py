"""Shops of a given size: the sample, with a made-up catalogue and made-up past conversations."""

import random
import sqlite3
from contextlib import closing
from itertools import product

from tests.processes import Deployment

GOODS = (
    *("台灯", "水杯", "背包", "雨伞", "音箱", "鼠标", "路由器", "电饭煲", "加湿器", "风扇"),
    *("相机", "手表", "枕头", "跑鞋", "剃须刀", "吹风机", "插座", "硬盘", "平板", "牙刷"),
)
TRAITS = {"重量": "克", "长度": "厘米", "功率": "瓦", "容量": "毫升", "保修期": "个月"}
WHEN = "2026-01-01 00:00:00.000000"
LINES_A_CONVERSATION = 20


async def grow(folder, passages, messages):
    """Kept between runs when the folder is, since embedding takes minutes."""
    if (folder / "grown").exists():
        return
    shop, chance = Deployment(folder), random.Random(7)
    for good in GOODS:
        sections = product(range(passages // len(GOODS) // len(TRAITS)), TRAITS.items())
        text = "".join(
            f"## {good} M{model} 的{trait}\n\n{good} M{model} 是 {chance.randrange(5, 900)} {unit}。\n\n"
            for model, (trait, unit) in sections
        )
        (folder / "knowledge" / f"{good}.md").write_text(f"# {good}参数\n\n{text}")
    synced = await shop.run("kb", "sync")
    assert synced.status == 0, synced.err
    with closing(sqlite3.connect(folder / "data" / "huoji.db")) as record, record:
        _add_history(record, messages)
    (folder / "grown").touch()


def _add_history(record, messages):
    """Each stored message has its inbox row, its reply's outbox row and both lines of the transcript."""
    threads = messages // LINES_A_CONVERSATION
    counting = f"WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < {messages - 1}) "
    key = f"'telegram:' || (i % {threads})"
    for statement in (
        "INSERT INTO conversations (key, channel, sender, created_at, updated_at) "
        f"SELECT {key}, 'telegram', i, :when, :when FROM n WHERE i < {threads}",
        "INSERT INTO inbox (channel, account, delivery_key, conversation, message, status, received_at) "
        f"SELECT 'telegram', 'past', i, {key}, json_object('text', :text), 'done', :when FROM n",
        "INSERT INTO outbox (destination, lane, payload, status, not_before, created_at, sent_at) "
        f"SELECT 'telegram', {key}, json_object('text', :text), 'sent', :when, :when, :when FROM n",
        "INSERT INTO transcript (conversation, role, text, created_at) "
        f"SELECT {key}, column1, :text, :when FROM n, (VALUES ('customer'), ('bot'))",
        # Or the bot would spend the run on indexing the past for the console's search.
        "INSERT INTO search_terms (line_id, terms) SELECT max(id), '' FROM transcript",
    ):
        record.execute(
            counting + statement, {"when": WHEN, "text": "请问这个商品什么时候可以发货，运费怎么算？"}
        )
