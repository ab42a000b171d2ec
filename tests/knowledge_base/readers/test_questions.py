"""However a page sets its questions, each heads its own answer and is no part of any passage."""

import pytest

from tests.files.making import pdf, word_document, word_paragraph, word_table
from tests.knowledge_base.readers.reading import read, sections, text_of

PAIRS = [("Do you post abroad?", "No, only at home."), ("Can I pay in cash?", "Cards only.")]
CHINESE = [("怎么申请退货", "在订单页申请。"), ("支持货到付款吗", "不支持。")]


def page(item, pairs=PAIRS):
    return "".join(item.format(q=q, a=a, n=n) for n, (q, a) in enumerate(pairs, 1))


@pytest.mark.parametrize(
    "item",
    ["{q}\n{a}\n", "{q}\n\n{a}\n\n", "{q} {a}\n", "{n}. {q}\n{a}\n\n", "{n}. {q} {a}\n", "- {q}\n  {a}\n",
     "**{q}** {a}\n\n", "**{q}**\n\n**{a}**\n\n", "> {q}\n\n{a}\n\n", "{n}、{q}\n{a}\n"],
)  # fmt: skip
def test_questions_in_plain_text(item):
    assert sections("a.txt", page(item)) == PAIRS


@pytest.mark.parametrize("item", ["{q}\n{a}\n", "{n}、{q}\n\n{a}\n\n"])
def test_questions_with_no_question_mark(item):
    assert sections("a.txt", page(item, CHINESE)) == CHINESE


def test_a_labelled_question_and_answer_on_one_line():
    assert sections("a.txt", "问：能退吗？答：能。") == [("问：能退吗？", "答：能。")]


@pytest.mark.parametrize(
    "item",
    [
        "<p>{q}</p><p>{a}</p>",
        "<p>{q}<br>{a}</p>",
        "<p><span><b>{q}</b></span>{a}</p>",
        "<div><span>{q}</span><span>{a}</span></div>",
        "<div><div>Q</div><div>{q}</div><div>+</div></div><div><div>A</div><div>{a}</div></div>",
        "<h4>{q}</h4><h4>{a}</h4>",
        "<li><button>{q}</button><div hidden>{a}</div></li>",
        "<li><h3>{q}</h3><p>{a}</p></li>",
        "<div><a href='#a{n}'>{q}</a></div><div id='a{n}' style='display:none'><p>{a}</p></div>",
        "<div><span>{q}</span><i class='material-icons'>add</i></div><div><p hidden>{a}</p></div>",
        "<input type=checkbox><label>{q}</label><div style='visibility:hidden'>{a}</div>",
        "<details><summary><p>{q}</p></summary>{a}</details>",
        "<h3>{q}</h3><p hidden>Out of date.</p><p>{a}</p>",
        "<h3>{q}</h3><p>{a}</p><p>Was this helpful?</p><button>Yes</button><button>No</button>",
        "<table><tr><td>{q}</td><td>{a}</td></tr></table>",
        "<table><tr><td>{q}</td></tr><tr><td>{a}</td></tr></table>",
    ],
)
def test_questions_in_any_element(item):
    body = f"<ul>{page(item)}</ul>" if item.startswith("<li>") else page(item)
    assert sections("a.html", body) == PAIRS


def test_questions_in_word_and_pdf():
    lines = [line for pair in PAIRS for line in pair]
    assert sections("a.docx", word_document(*map(word_paragraph, lines))) == PAIRS
    assert sections("a.docx", word_document(word_table(("Question", "Answer"), *PAIRS))) == PAIRS
    assert sections("a.pdf", pdf(lines)) == PAIRS


def test_a_list_of_contents_and_a_question_with_no_answer_give_no_passage():
    contents = page("<li><a href='#{n}'>{q}</a></li>")
    body = f"<ul>{contents}</ul>{page('<h2>{q}</h2><p>{a}</p>')}<h2>Is there a shop?</h2><img src=map.png>"
    assert sections("a.html", body) == PAIRS


def test_a_category_between_questions_is_no_part_of_an_answer():
    (first, one), (second, two) = PAIRS
    passages = read("a.txt", f"Delivery\n\n{first}\n{one}\n\nPayment\n\n{second}\n{two}").passages
    assert [(each.headings, each.text) for each in passages] == [
        (("Delivery", first), one),
        (("Payment", second), two),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "Check first:\n\n- Is the tag on?\n- Is it unworn?",
        "1. Plug it in.\n2. Is the light on?\n3. Press reset.",
        "Not happy? Send it back within 30 days.",
        "See https://example.com/help?page=2 for more.",
    ],
)
def test_a_question_that_is_part_of_the_text_stays_in_it(text):
    assert sections("a.md", f"## Help\n{text}") == [("Help", text)]


def test_a_folded_section_under_a_label_that_is_no_question():
    item = "<div class='faq-item__title'>{q}</div><div style='display: none'>{a}</div>"
    pairs = [("Postage", "£3."), ("Returns", "30 days.")]
    assert sections("a.html", page(item, pairs) + "<div role=dialog hidden>Subscribe</div>") == pairs


def test_a_saved_wechat_article_gives_its_body_alone():
    article = """<h1>须知</h1><a>某店</a><div id="js_content" style="visibility: hidden"><section><span
        style="font-weight: bold">退货</span></section><section>七天内可退。</section></div><p>赞</p>"""
    assert sections("a.html", article) == [("退货", "七天内可退。")]
    part = f"--b\nContent-Type: text/html\n\n{article}\n--b--"
    archive = f'Content-Type: multipart/related; boundary="b"\n\n{part}'
    assert text_of("a.mhtml", archive) == "七天内可退。"


@pytest.mark.parametrize(
    "text",
    [
        "亲~~包邮哦~~",
        "亲，~~包邮哦~~",
        "欢迎光临~~满99包邮~~",
        "好的~~马上发~~请稍等哦~",
        "Thanks~~see you~~",
    ],
)
def test_tildes_that_are_a_tone_of_voice(text):
    assert text_of("a.txt", text) == text


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("~~满99包邮~~ 满59包邮", "满59包邮"),
        ("运费~~八元~~免费", "运费免费"),
        ("亲~现价15元~~20元~~", "亲~现价15元"),
    ],
)
def test_tildes_that_strike_out(text, left):
    assert text_of("a.md", text) == left
