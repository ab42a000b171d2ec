"""Floors a little below what was measured, on the model-written and model-labelled rows in cases/."""

import json
import shutil
from pathlib import Path

import pytest

import huoji
from huoji.ops.evaluation.retrieval import RetrievalFigures, score_retrieval
from tests.encoders import shared_encoder

CASES = Path(__file__).parent / "cases"
SAMPLE = Path(huoji.__file__).parent / "bot/samples/geek-mall/knowledge"


def rows(name):
    return [json.loads(line) for line in (CASES / name).read_text("utf-8").splitlines()]


async def test_short_chinese_messages_find_terse_titles(start, either_encoder):
    figures = await score_retrieval(await start(either_encoder, folder=CASES / "terse"), rows("terse.jsonl"))
    assert figures["answerable"].hit_at_1 >= 0.88
    assert figures["off_topic"].answered <= 0.15


@pytest.mark.parametrize("shop", ["snacks", "furniture", "candles"])
async def test_chatty_messages_find_a_shops_own_titles_and_prose(start, shop):
    figures = await score_retrieval(await start(folder=CASES / "shops" / shop), rows(f"shops/{shop}.jsonl"))
    assert figures["answerable"].right >= 0.7
    assert figures["unanswerable"].answered <= 0.15


async def test_a_chinese_help_centre_answers_in_both_languages(start, tmp_path):
    folder = shutil.copytree(SAMPLE, tmp_path / "chinese", ignore=shutil.ignore_patterns("en"))
    knowledge = await start(await shared_encoder(), folder=folder)
    figures = await score_retrieval(knowledge, rows("help_centre.jsonl"))
    assert figures["same_language"].right >= 0.75
    assert figures["cross_language"].right >= 0.6
    assert figures["off_topic"].answered <= 0.12
    for question in ("你们的退货政策是什么样的？", "What is your return policy?"):
        findings = await knowledge.search(question)
        assert (findings.answerable, findings.hits[0].source) == (True, "returns.md")
    assert not (await knowledge.search("今天天气怎么样？")).answerable


async def test_figures_count_each_outcome(start):
    cases = [
        {"query": "发货时间", "expect": "24小时", "kind": "known"},
        {"query": "退货运费", "expect": "7天内", "kind": "known"},
        {"query": "今天天气怎么样", "expect": None, "kind": "stray"},
        {"query": "保修期限", "expect": None},
    ]
    knowledge = await start()
    assert await score_retrieval(knowledge, cases) == {
        "all": RetrievalFigures(4, 0.5, 1, 0.75, 0.5),
        "known": RetrievalFigures(2, 0.5, 1, 1, 0.5),
        "stray": RetrievalFigures(1, None, None, 0, 1),
    }
    with pytest.raises(ValueError, match="expect"):
        await score_retrieval(knowledge, [{"query": "发货时间"}])
