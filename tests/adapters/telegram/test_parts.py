import pytest
from hypothesis import given
from hypothesis import strategies as st
from telegramify_markdown import utf16_len

from huoji.adapters.telegram.parts import MAX_LENGTH, parts_of


def marked(part):
    units = part.text.encode("utf-16-le")
    return [
        (e.type, units[2 * e.offset : 2 * (e.offset + e.length)].decode("utf-16-le")) for e in part.entities
    ]


@pytest.mark.parametrize(
    ("source", "text", "entities"),
    [
        ("😀 **bold** `a<b`", "😀 bold a<b", [("code", "a<b"), ("bold", "bold")]),
        ("**注意：**请保留包装", "注意：请保留包装", [("bold", "注意")]),
        ("**甲**，**乙**", "甲，乙", [("bold", "甲"), ("bold", "乙")]),
        ("- one\n- two", "• one\n• two", []),
        ("[track](https://shop.example/t?a=1)", "track", [("text_link", "track")]),
        ("[returns](returns.md)", "returns", []),
        ("one<br>two", "one\ntwo", []),
    ],
)
def test_markdown_becomes_entities(source, text, entities):
    [part] = parts_of(source, is_markdown=True)
    assert (part.text, sorted(marked(part))) == (text, sorted(entities))


@pytest.mark.parametrize(
    "text",
    [
        "138****0001 or 139****0002",
        "li***@example.com, wa***@example.com",
        "30*40*50, 3cm*4cm*5cm",
        "Send <order number> to us",
        "<div>hello</div>",
        "$5-$10",
        "3~5天，7~10天",
        "ORD_2024_001",
    ],
)
def test_what_only_looks_like_markup_is_kept(text):
    assert [part.text for part in parts_of(text, is_markdown=True)] == [text]


@pytest.mark.parametrize(
    ("unit", "end"), [("一段。\n两行。\n\n", "\n\n"), ("可以退，请联系我们。", "。"), ("Yes, 3.5 kg. ", ". ")]
)
def test_long_text_is_cut_at_the_strongest_break(unit, end):
    parts = parts_of(unit * 1000, is_markdown=False)
    assert len(parts) > 1
    assert all(part.text.endswith(end) for part in parts)


def test_formatting_carries_across_a_cut():
    parts = parts_of(f"**a{'😀' * 5000}b** end", is_markdown=True)
    assert [marked(part) for part in parts] == [[("bold", "a" + "😀" * 4095)], [("bold", "😀" * 905 + "b")]]


FRAGMENTS = [*"*_`~|<>[]()#\\$ \n。😀\x00\ud800", "**", "```", "- ", "[a](https://a.example)", "字" * 1500]


@given(st.lists(st.sampled_from(FRAGMENTS), max_size=40).map("".join), st.booleans())
def test_every_part_can_be_sent(text, is_markdown):
    parts = parts_of(text, is_markdown=is_markdown)
    assert parts
    for part in parts:
        assert part.text.strip()
        assert len(part.text) <= MAX_LENGTH
        assert all(0 <= e.offset < e.offset + e.length <= utf16_len(part.text) for e in part.entities)


@given(st.lists(st.sampled_from(["字" * 900, "word " * 200, "。", "\n", "😀"]), max_size=30).map("".join))
def test_cutting_loses_nothing(text):
    joined = "".join(part.text for part in parts_of(f"a{text}", is_markdown=False))
    assert joined.split() == f"a{text}".split()
