import pytest
from hypothesis import given
from hypothesis import strategies as st

from huoji.knowledge_base.extract import extract
from huoji.knowledge_base.findings import Hit
from huoji.knowledge_base.lexicon import Lexicon
from huoji.knowledge_base.sentences import split_sentences
from huoji.text.normalizing import normalize, words
from tests.encoders import shared_encoder

LEXICON = Lexicon()
HISTORY = "本店创立于一座海边的小城，起初只有三个人和一间车库，后来慢慢有了今天的规模和口碑。" * 4


RULES = """1. 收货后十五天内可以退换，商品要保持原样，包装和配件都要齐全，不影响再次销售。
2. 鲜花和蛋糕做好以后不能退，请在下单之前想清楚，有问题可以先问客服。
3. 仓库验收后两天内退款。银行卡要再等五天。"""
RATES = """We pack every order in our shed within a day.
Zone: Standard; Fee: $4; Days: 3 to 5 working days
Zone: Express; Fee: $15; Days: the next working day
Zone: Australia; Fee: $28; Days: 10 to 20 working days
Every parcel is wrapped in paper that we have saved from our own suppliers, and sealed with paper tape."""


def quote(question, text, answering=()):
    return extract(LEXICON, question, Hit("0", text, "a.md", "须知", answering=answering))


def test_a_numbered_rule_is_quoted_alone():
    assert quote("钱几天到账", RULES, (2,)) == "仓库验收后两天内退款。银行卡要再等五天。"


def test_of_bullets_without_stops_only_the_one_on_their_place_is_quoted():
    bullets = "- 满八十八元包邮，否则八元\n- 海南加收十元，没有包邮\n- 周日不发货"
    assert quote("三亚能寄吗", bullets) == "海南加收十元，没有包邮"


def test_the_same_list_stays_whole_for_a_question_of_how():
    assert quote("怎么退货", RULES, (0,)) == RULES


@pytest.mark.parametrize(
    ("question", "answering", "quoted"),
    [
        ("can you send it to sydney", (), "Australia: fee $28, days 10 to 20 working days"),
        ("anything quicker", (2,), "Express: fee $15, days the next working day"),
        ("when do you pack my order", (0, 1, 2), "We pack every order in our shed within a day."),
    ],
)
def test_of_a_table_only_the_row_that_answers_is_quoted(question, answering, quoted):
    assert quote(question, RATES, answering) == quoted


def test_an_answers_marker_is_left_out():
    assert quote("有赠品吗", "答：没有。") == "没有。"


def test_the_answering_sentence_comes_with_its_exception():
    text = f"{HISTORY}\n满99元包邮。新疆除外。\n{HISTORY}"
    assert quote("邮费多少", text) == "满99元包邮。新疆除外。"


def test_a_list_stays_whole_with_its_lead_in():
    steps = "配对步骤：\n1. 打开盒盖。\n2. 长按按键。\n3. 在手机上选择耳机。"
    assert quote("怎么配对", f"{HISTORY}\n\n{steps}\n\n{HISTORY}") == steps


def test_steps_with_remarks_between_them_stay_whole():
    steps = "1. 打开盒盖。\n白灯会亮。\n2. 长按配对键。\n大约三秒。\n3. 在手机上选择耳机。"
    assert quote("怎么配对", f"{HISTORY}\n\n{steps}\n\n{HISTORY}") == steps


def test_a_question_in_the_text_gives_what_follows_it():
    assert quote("能寄国外吗", f"{HISTORY}\n想寄国外？暂时不行。\n{HISTORY}") == "暂时不行。"


def test_a_long_table_gives_the_row_asked_for_with_its_column_names():
    rows = "".join(f"| 第{n}区 | {n}元 |\n" for n in range(40))
    table = f"| 地区 | 运费 |\n|---|---|\n{rows}| 西藏 | 88元 |"
    quoted = quote("西藏的运费", table)
    assert "- 地区：西藏，运费：88元" in quoted.splitlines()
    assert len(quoted.splitlines()) <= 3


def test_english_sentences_are_not_cut_at_prices_or_abbreviations():
    text = "It costs $4.99, e.g. In the U.S. Postage is extra. Ask us!"
    assert [each.text.strip() for each in split_sentences(text)] == [text.removesuffix(" Ask us!"), "Ask us!"]


async def test_an_english_question_picks_the_chinese_sentence(start, folder):
    (folder / "about.md").write_text(f"{HISTORY}\n\n我们的店猫名叫橘子，今年三岁。\n\n{HISTORY}", "utf-8")
    knowledge = await start(await shared_encoder())
    question = "What is the name of your cat?"
    hit = (await knowledge.search(question)).hits[0]
    assert knowledge.extract(question, hit) == "我们的店猫名叫橘子，今年三岁。"


@given(
    st.text(max_size=20),
    st.lists(st.sampled_from(["运费", "。", "\n", "- ", "1. ", "：", "| a ", "Go. ", " ", HISTORY])),
)
def test_a_quote_is_never_empty_and_adds_no_words(question, pieces):
    text = "".join(["须知", *pieces])
    quoted = quote(question, text)
    assert quoted.strip()
    assert set(quoted) <= set(text + "-:：,， \n")


def test_spellings_of_a_text_have_the_same_words():
    assert normalize(" ＶＩＰ會員\u200b  發貨 ") == "vip会员 发货"
    assert words("ＶＩＰ會員，Don’t 退貨！") == ["vip", "会员", "don't", "退货"]
