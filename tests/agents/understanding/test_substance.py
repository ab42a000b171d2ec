import pytest

from huoji.agents.understanding.substance import has_substance, is_courtesy


@pytest.mark.parametrize(
    "text",
    [
        *(
            "转人工",
            "我要找人工客服",
            "你好，麻烦帮我转人工",
            "人工客服",
            "/human",
            "在吗",
            "好的，谢谢",
            "[图片]",
        ),
        *(
            "0001",
            "ORD-2024-001",
            "尾号 0001",
            "a@example.com",
            "确认",
            "Can I talk to a human please?",
            "hi",
        ),
    ],
)
def test_a_line_that_says_nothing_of_the_matter(text):
    assert not has_substance(text)


@pytest.mark.parametrize(
    "text", ["退款", "键盘坏了，转人工", "/human 发错货了", "ORD-2024-001到哪了", "It leaks, get me a human"]
)
def test_a_line_that_does(text):
    assert has_substance(text)


def test_thanks_need_no_answer_unless_more_comes_with_them():
    assert all(map(is_courtesy, ("好的，谢谢您！", "OK thanks, bye", "👍")))
    assert not any(map(is_courtesy, ("谢谢，那运费呢", "ok?", "[图片]", "thanks, but it's broken")))
