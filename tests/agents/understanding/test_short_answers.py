import pytest

from huoji.agents.understanding.short_answers import chosen_number, is_no, is_yes, resembles_yes
from huoji.text.language import detect_language


@pytest.mark.parametrize(
    "text", ["确认", "確認！", " 确认。", "Yes.", "YES", "ｙｅｓ", "“确认”", "yes, please"]
)
def test_a_plain_yes(text):
    assert is_yes(text)


@pytest.mark.parametrize(
    "text", ["好的", "嗯", "确认收货", "确认？", "确认，多久到账？", "yes but how long?", "ok"]
)
def test_what_only_resembles_a_yes(text):
    assert resembles_yes(text) and not is_yes(text)


@pytest.mark.parametrize("text", ["不确认", "算了不退了", "那先不退了吧，谢谢", "No, keep it.", "取消"])
def test_a_no(text):
    assert is_no(text) and not resembles_yes(text)


@pytest.mark.parametrize(
    "text, number",
    [
        ("2", 2),
        ("２。", 2),
        ("第二个", 2),
        ("the 2nd one", 2),
        ("Second", 2),
        ("12", None),
        ("0001", None),
        ("2天", None),
    ],
)
def test_a_choice_by_number(text, number):
    assert chosen_number(text) == number


@pytest.mark.parametrize(
    "text, previous, language",
    [
        ("hi", None, "en"),
        ("yes", "zh", "zh"),
        ("ORD-2024-001", "zh", "zh"),
        ("ORD-2024-001", None, None),
        ("zhang.san@example.com", "zh", "zh"),
        ("iPhone 15", "zh", "zh"),
        ("refund please", "zh", "en"),
        ("支持 Apple Pay 吗", "en", "zh"),
        ("What is the warranty on the 机械键盘?", "zh", "en"),
    ],
)
def test_the_language_to_answer_in(text, previous, language):
    assert detect_language(text, previous) == language
