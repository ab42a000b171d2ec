from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from huoji.adapters.wechat_common.limits import TEXT_BYTES
from huoji.adapters.wechat_common.packing import pack
from huoji.adapters.wechat_common.text import head, render, size
from huoji.adapters.wechat_common.wording import WORDING
from huoji.messages import Button, ConversationKey, Outgoing, Reply

KEY = ConversationKey("wechat", "zhang")
MORE = WORDING.text("zh", "customer.more")


@pytest.mark.parametrize(
    ("markdown", "plain"),
    [
        ("# 退货\n\n**七天**内*可退*，见 `RMA_1`。", "退货\n\n七天内可退，见 RMA_1。"),
        ("**注意：**请保留包装", "注意：请保留包装"),
        ("- 甲\n  - 乙\n- 丙\n\n3. 三\n4. 四", "• 甲\n  • 乙\n• 丙\n\n3. 三\n4. 四"),
        ("| 地区 | 运费 |\n|---|---|\n| 新疆 | 20 |", "地区 | 运费\n新疆 | 20"),
        ("[政策](https://a.example/x)<https://b.example>", "政策 ( https://a.example/x )https://b.example"),
        ("> 引用\n\n---\n\n```\na  b\n```", "引用\n\na  b"),
        ("30*40*50cm `2*3` 138****0001，139****0002", "30*40*50cm 2*3 138****0001，139****0002"),
        ("1 < 2 &amp; 3\n下一行", "1 < 2 & 3\n下一行"),
        pytest.param("*" * 3000 + "深" + "*" * 3000, "深", id="deep"),
    ],
)
def test_markdown_becomes_plain_text(markdown, plain):
    assert render(Reply(text=markdown, markdown=True)) == plain


def test_plain_text_is_left_as_it_stands():
    assert render(Reply(text="**a** # <b>")) == "**a** # <b>"


def test_a_quoted_tag_cannot_become_a_link():
    assert render(Reply(text='<A href="https://a.example">退款</a>')).startswith("＜A href")


def test_only_choices_are_listed():
    buttons = (Button(label="好", kind="feedback"), Button(label="键盘"), Button(label="耳机"))
    assert render(Reply(text="哪一单？", buttons=buttons)) == "哪一单？\n\n1. 键盘\n2. 耳机"


@pytest.mark.parametrize(
    ("text", "max_bytes", "start"),
    [
        ("第一句话。第二，句话。", 27, "第一句话。"),
        ("他说：“好。”然后走了", 27, "他说：“好。”"),
        ("It is on its way. It costs 3.50 yuan", 31, "It is on its way."),
        ("no sentence ends here", 18, "no sentence ends "),
        ("😀😀😀", 9, "😀😀"),
    ],
)
def test_where_a_text_is_cut(text, max_bytes, start):
    assert head(text, max_bytes) == start


def test_a_text_of_exactly_the_limit_is_whole():
    text = "好" * 666 + "ok"
    assert pack([Outgoing(1, KEY, Reply(text=text))], hint=True).body == text


texts = st.builds(
    lambda piece, times: piece * times, st.text("好a😀。 \n]>", max_size=9), st.integers(1, 400)
)


@given(st.lists(texts, min_size=1, max_size=5), st.booleans())
def test_packing_delivers_every_character_once_within_the_limit(texts, hint):
    waiting = [Outgoing(n, KEY, Reply(text=text), answers=n) for n, text in enumerate(texts)]
    own, shown = waiting[-1], ""
    first = pack(waiting, answering=own.answers, hint=hint)
    assert own.id in first.progress
    if size(render(own.reply)) < TEXT_BYTES - 100:
        assert first.progress[own.id] is None
    while waiting:
        packed = pack(waiting, answering=own.answers, hint=hint)
        assert packed.progress
        assert size(packed.body) <= TEXT_BYTES
        after = [replace(row, progress=packed.progress.get(row.id, row.progress)) for row in waiting]
        waiting = [row for row in after if row.progress is not None]
        assert packed.body.endswith(MORE) == (hint and bool(waiting))
        shown += packed.body.removesuffix(MORE)
    assert sorted("".join(shown.split())) == sorted("".join("".join(texts).split()))


@given(st.text(st.sampled_from("*_`#>-[]()!|\n 1.a<&;\\\x00") | st.characters(codec="utf-8")))
def test_any_markdown_renders_to_what_xml_allows(text):
    rendered = render(Reply(text=f"Start\n\n{text}", markdown=True))
    assert rendered.startswith("Start")
    assert all(character >= " " or character in "\n\t" for character in rendered)
