"""The causes that the program gives in English, as Chinese staff read them."""

import ast
import re
from pathlib import Path

import pytest

import huoji
from huoji.console.wording import CONSOLE_ADVICE
from huoji.staff.wording import CHINESE_CAUSES
from tests.console.staffing import running_shop

SAYS_WHY = {"UnreadableFile", "BadEntry", "BadAmount", "AmbiguousDate", "Finding", "Misconfigured"}
SAYS_WHY |= {"NoticeFailed", "SourceUnavailable", "Hold", "Undeliverable"}
ENGLISH = re.compile(r"(?<![\w`/.-])(?:the|is|it|of|and|not|in|an?|has|to|no|its) ", re.IGNORECASE)


def sentences():
    """Each that the source hands to one of those, with 7 in every blank."""
    for path in Path(huoji.__file__).parent.rglob("*.py"):
        source = "" if path.parent.name == "evaluation" else path.read_text("utf-8")
        kinds = SAYS_WHY | ({"ValueError"} if path.parent.name.endswith("_files") else set())
        for node in ast.walk(ast.parse(source)) if any(f"{kind}(" in source for kind in kinds) else ():
            if isinstance(node, ast.Call) and getattr(node.func, "id", "") in kinds and node.args:
                parts = getattr(node.args[-1], "values", [node.args[-1]])
                yield "".join(str(each.value) if isinstance(each, ast.Constant) else "7" for each in parts)


def test_every_refusal_and_finding_has_its_chinese():
    found = {each for each in sentences() if not each.startswith("7") and ".7" not in each}
    assert len(found) > 100
    assert sorted(each for each in found if ENGLISH.search(CHINESE_CAUSES.translate(each))) == []


def test_the_english_advice_is_for_sentences_that_exist():
    assert {each.rstrip(".") for each in CONSOLE_ADVICE} <= CHINESE_CAUSES.entries.keys()


def test_each_entry_is_found_by_its_own_sentence():
    for english, chinese in CHINESE_CAUSES.entries.items():
        sentence, blanks = re.subn(r"\{\w*\}", "7", english)
        assert CHINESE_CAUSES.translate(sentence) == chinese.format(*"7" * blanks)


@pytest.mark.parametrize(
    ("english", "chinese"),
    [
        ("line 3: the status is empty", "第 3 行：状态是空的"),
        (
            "sheet 一月, row 4: amount 'it is empty' is not an amount of money, such as 1299.50",
            "工作表“一月”第 4 行：金额 'it is empty' 不是金额，请写成 1299.50 这样",
        ),
        ("a.csv is not imported: it is empty", "a.csv 未导入：文件是空的"),
        ("chat: HTTP 401: it refused the API key", "chat：HTTP 401：API 密钥不对，请重新复制"),
        ("A provider's own words: like these. {0}", "A provider's own words: like these. {0}"),
    ],
)
def test_places_and_causes_are_translated_and_values_are_not(english, chinese):
    assert CHINESE_CAUSES.translate(english) == chinese


@pytest.fixture
async def shop(tmp_path):
    async with running_shop(tmp_path, None) as shop:
        yield shop


async def test_refused_files_are_explained_in_chinese(ann):
    await ann.post("/console/language", language="zh")
    orders = "订单号,商品,金额,状态,下单时间\nA1001,茶,很多,待发货,2026-01-02\nA1002,茶,5,待发货,昨天\n"
    for path, name, content, expected in (
        ("import", "a.csv", orders, "第 3 行：下单时间 '昨天' 不是完整的日期"),
        ("products/import", "a.csv", "商品名称,价格,库存\n茶,贵,1\n杯,5,说不好\n", "第 3 行：库存 '说不好'"),
        ("products/import", "a.csv", "甲,乙\n1,2\n", "须有商品名称"),
        ("knowledge/upload", "a.pdf", "no PDF", "不是 PDF"),
    ):
        refused = await ann.post(f"/console/{path}", file=(name, content.encode()))
        assert expected in refused.text and not ENGLISH.search(refused.text)


async def test_what_is_only_named_xlsx_is_told_so(ann):
    for path in ("import", "products/import", "knowledge/upload"):
        for junk in (b"just words, no table", b"<html>\n<p>a, b, c</p>", bytes(range(256))):
            assert "not an Excel workbook" in (await ann.post(f"/console/{path}", file=("a.xlsx", junk))).text
    csv_file = ("a.xls", b"name\tprice\nMug\t5\n")
    assert "1 new" in (await ann.post("/console/products/import", file=csv_file)).text
