import pytest
from hypothesis import given
from hypothesis import strategies as st

from huoji.agents.models.cleaning import BrokenText, clean


@pytest.mark.parametrize(
    "raw",
    [
        "<thinking>They want the fee.</thinking>\n运费8元。",
        "<THINK>a</THINK><answer>运费8元。</answer>",
        "<seed:think>a</seed:think>运费8元。",
        "◁think▷a◁/think▷运费8元。",
        "[THINK]a[/THINK]运费8元。",
        "the template opened it</reasoning>运费8元。",
        "<|begin_of_box|>运费8元。<|end_of_box|>",
        "<|channel|>analysis<|message|>a<|end|><|start|>assistant<|channel|>final<|message|>运费8元。<|return|>",
        "<|channel>thought\na<channel|>运费8元。",
        "运费8元。<|im_end|>\n<|im_start|>user\n谢谢",
        "运费8元。<｜end▁of▁sentence｜>",
        "Thought: they want the fee.\nFinal Answer: 运费8元。",
        "运费8元。\x00",
    ],
)
def test_only_the_answer_is_left(raw):
    assert clean(raw) == "运费8元。"


@pytest.mark.parametrize(
    "raw",
    [
        'One moment. <tool_call>{"name": "order_query"}</tool_call>',
        "<function=order_query>{}</function>",
        '[TOOL_CALLS][{"name": "transfer_human"}]',
        "<｜tool▁calls▁begin｜>function<｜tool▁sep｜>order_query",
        '<｜DSML｜function_calls><｜DSML｜invoke name="order_query">',
        '```json\n{"name": "refund_check", "parameters": {"order_id": "A"}}\n```',
        'refund_check(order_id="A-1")',
        "好的transfer_human()",
        "Action: order_query\nAction Input: {}",
        "Okay, the user is asking about postage. I should look at the passages.",
        "好的好的好的好的好的好的好的好的好的好的好的好的",
        "We ship within two days. Returns are free. " * 3,
        "\n".join(f"{n}. 我们支持七天无理由退货，请保持包装完好" for n in range(1, 20)),
        "Hello \ud83d",
    ],
    ids=ascii,
)
def test_broken_text_is_rejected(raw):
    with pytest.raises(BrokenText):
        clean(raw)


@pytest.mark.parametrize(
    "text",
    [
        "Sizes <M> and <L> are left, at < ¥100. I think so. 哈哈哈 😊",
        "| 尺码 | 胸围 |\n|------------|------------|\n| S | 88 |\n| M | 92 |\n| L | 96 |",
        "单号 SF0000000000000001，见 https://example.com/my_order(1)",
        '{"summary": "Wants a refund.", "name": "Mei", "preferences": []}',
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert clean(text) == text


@given(
    st.lists(
        st.sampled_from(["<think>", "</think>", "<|x|>", "Hi", " ", "好", "<thinking>", "\n"]), max_size=9
    )
)
def test_no_tag_survives_in_any_order(pieces):
    assert "<" not in clean("".join(pieces))
    assert clean("".join(["<think>", *pieces, "</think>", "Bye"])).endswith("Bye")
