import pytest
from hypothesis import given
from hypothesis import strategies as st

from huoji.knowledge_base.readers.blocks import Block, size
from huoji.knowledge_base.readers.splitting import MAX_SIZE, into_passages, sentences


@pytest.mark.parametrize(
    "expected",
    [
        ["能退吗？", "他说：“能！”", "好的。"],
        ["It costs $3.50 at example.com. ", "Ask Dr. Li, e.g. by phone. ", "Why? ", "No idea"],
        ["1. Pack it\n", "2. Post it"],
        ["可以退!", "运费自理"],
    ],
)
def test_sentences(expected):
    assert sentences("".join(expected)) == [sentence.strip() for sentence in expected]


@pytest.mark.parametrize("text", ["We ship daily. " * 66, "我们每天都会发货的。" * 40])
def test_an_ordinary_section_stays_whole(text):
    assert [passage.text for passage in into_passages([Block(text)])] == [text.strip()]


def test_a_long_paragraph_splits_evenly_at_sentence_ends():
    passages = into_passages([Block("发货", level=1), Block("我们每天都会发货的。" * 50)])
    assert [passage.text for passage in passages] == ["我们每天都会发货的。" * 25] * 2
    assert {passage.headings for passage in passages} == {("发货",)}


words = st.tuples(st.sampled_from(["退", "货。", "a", "Go. ", " ", "\n", "，", "."]), st.integers(1, 1500))
paragraphs = st.lists(words, max_size=5).map(lambda runs: "".join(word * times for word, times in runs))


@given(st.lists(paragraphs, max_size=3))
def test_passages_fit_and_nothing_is_lost(texts):
    passages = into_passages([Block(text) for text in texts])
    assert all(0 < size(passage.text) <= MAX_SIZE for passage in passages)
    assert "".join("".join(passage.text for passage in passages).split()) == "".join("".join(texts).split())
