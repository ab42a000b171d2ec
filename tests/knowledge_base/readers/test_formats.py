from concurrent.futures import ThreadPoolExecutor

import pytest

from huoji.files import UnreadableFile
from huoji.knowledge_base.passages import Passage
from huoji.knowledge_base.readers import MAX_BYTES, read_document
from tests.files.making import archive, pdf, word_document, word_paragraph, word_table, workbook


def passages(name, content):
    return list(read_document(name, content if isinstance(content, bytes) else content.encode()).passages)


def test_passages_keep_their_heading_path():
    document = read_document(
        "a/b.MD", "# 售后\n## 退货\n七天内。\n### 运费\n买家付。\n##换货\n十五天内。".encode("gbk")
    )
    assert document.title == "售后"
    assert document.passages == (
        Passage("七天内。", ("售后", "退货")),
        Passage("买家付。", ("售后", "退货", "运费")),
        Passage("十五天内。", ("售后", "换货")),
    )


@pytest.mark.parametrize(
    ("markdown", "text"),
    [
        ("**Free** over ~~$30~~ $50. <!-- margin: 4% -->", "Free over $50."),
        ("See [the form](https://example.com/f).", "See the form (https://example.com/f)."),
        ("<https://example.com/退货> or [above](#top)", "https://example.com/退货 or above"),
        ("3. Pack it\n   - in its box\n4. Post it", "3. Pack it\n  - in its box\n4. Post it"),
        ("|Area|Fee|\n|-|-|\n|UK|£3|\n|EU|£9|", "Area: UK; Fee: £3\nArea: EU; Fee: £9"),
        ("Send <order number> to us.", "Send <order number> to us."),
        ("一寸 25*35mm，二寸 35*49mm", "一寸 25*35mm，二寸 35*49mm"),
        ("长*宽*高，2kg*3袋*2箱，`a*b`", "长*宽*高，2kg*3袋*2箱，a*b"),
        ("138****0001 或 139****0002", "138****0001 或 139****0002"),
        ("5~~7天到，偏远7~~10天。", "5~~7天到，偏远7~~10天。"),
        ("现价~~20~~15元，满**99**元 *包邮*", "现价15元，满99元 包邮"),
        ("[退货地址]: 杭州市西湖区1号", "[退货地址]: 杭州市西湖区1号"),
        ("[Form][1]\n\n[1]: https://example.com/f\n[//]: # (draft)", "Form (https://example.com/f)"),
        ("¥99<sup>1</sup> on the 2<sup>nd</sup>", "¥99^1 on the 2nd"),
        ("**注意：**拆封不退。", "注意：拆封不退。"),
        ("We ship on\nweekdays only.\nPhone: 123", "We ship on weekdays only.\nPhone: 123"),
        ("# No deliveries this week", "No deliveries this week"),
    ],
)
def test_markdown_becomes_readable_text(markdown, text):
    assert passages("a.md", markdown) == [Passage(text)]


def test_typed_headings_in_plain_text():
    assert passages("a.txt", "一、发货\n　　两天内发货。\n二、退货\n问：能退吗？\n答：能。") == [
        Passage("两天内发货。", ("一、发货",)),
        Passage("答：能。", ("二、退货", "问：能退吗？")),
    ]


def test_a_web_page_gives_only_what_a_visitor_reads():
    page = """<!doctype html><title>x</title><style>p{}</style><nav>Home</nav><h1>Help</h1>
        <script>go()</script><p hidden>old</p><div style="display: none">draft</div>
        <details><summary>Fees?</summary><table><tr><th>Area<!-- --></th><th>Size</th><th>Fee</th></tr>
        <tr><td rowspan=2>UK</td><td>S</td><td>&pound;3</td></tr>
        <tr><td>L</td><td>£5</td></tr></table></details>"""
    assert passages("a.html", page) == [
        Passage("Area: UK; Size: S; Fee: £3\nArea: UK; Size: L; Fee: £5", ("Help", "Fees?"))
    ]


def test_end_tags_may_be_left_out():
    page = '<meta charset="gbk"><p>退货<ul><li>a<li>b</ul><table><tr><td>UK<td>3<tr><td>EU<td>9</table>'
    assert passages("a.htm", page.encode("gbk")) == [Passage("退货\n\n- a\n- b\n\nUK: 3\nEU: 9")]


def test_word():
    document = word_document(
        word_paragraph("配送", "Heading1"),
        word_paragraph("每天发货。"),
        "<w:p><w:r><w:rPr><w:b/></w:rPr><w:t>运费</w:t></w:r></w:p>",
        word_table(("地区", "运费", "天数"), ("新疆", "20 元", "7")),
    )
    assert passages("a.docx", document) == [
        Passage("每天发货。", ("配送",)),
        Passage("地区: 新疆; 运费: 20 元; 天数: 7", ("配送", "运费")),
    ]


def test_hidden_and_struck_out_text_in_word_is_left_out():
    marks = {
        "<w:vanish/>": "进价5元",
        "<w:strike/>": "30",
        "<w:dstrike/>": "25",
        '<w:vanish w:val="0"/>': "20元",
    }
    runs = "".join(f"<w:r><w:rPr>{mark}</w:rPr><w:t>{text}</w:t></w:r>" for mark, text in marks.items())
    assert passages("a.docx", word_document(f"<w:p>{runs}</w:p>")) == [Passage("20元")]


def test_pdf_keeps_pages_and_headings_and_drops_its_margins():
    document = pdf(
        [("Returns", 18), "Send it back within", "thirty days.", "Shop, page 1"],
        ["We pay the postage.", "Shop, page 2"],
        [("Repairs", 18), "They take a week.", "Shop, page 3", "- 3 -"],
    )
    assert passages("a.pdf", document) == [
        Passage("Send it back within thirty days.\nShop, page 1", ("Returns",), 1),
        Passage("We pay the postage.", ("Returns",), 2),
        Passage("They take a week.", ("Repairs",), 3),
    ]


def test_pdfs_can_be_read_from_several_threads():
    with ThreadPoolExecutor(4) as pool:
        texts = pool.map(lambda n: passages("a.pdf", pdf([f"Aisle {n}."]))[0].text, range(40))
    assert list(texts) == [f"Aisle {n}." for n in range(40)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "问题,答案\n包邮吗,包邮\n运费多少,包邮\n包邮吗,包邮\n能退吗,能".encode("gbk")),
        ("a.csv", "FAQ\n\nAnswer;Question;相似问法\n包邮;包邮吗;运费多少\n能;能退吗;"),
        (
            "a.xlsx",
            workbook(S=[["Q", "A"], ["包邮吗", "包邮"], ["运费多少"], ["能退吗", "能"]], merge="B2:B3"),
        ),
    ],
    ids=["gbk", "other wordings", "merged answer"],
)
def test_faq_rows_with_one_answer_are_one_entry(name, content):
    assert passages(name, content) == [
        Passage("包邮", phrasings=("包邮吗", "运费多少")),
        Passage("能", phrasings=("能退吗",)),
    ]


UNREADABLE = [
    ("scan.pdf", pdf([], picture=True), "scan"),
    ("stamped.pdf", pdf(["Scanned with an app"], picture=True), "scan"),
    ("broken.pdf", b"%PDF-1.4 and no more", "damaged"),
    ("long.pdf", pdf(*[["a"]] * 1001), "limit is 1,000"),
    ("old.docx", b"\xd0\xcf\x11\xe0", "not a .docx"),
    ("broken.docx", archive({"word/document.xml": "<w:"}), "damaged"),
    ("bomb.docx", archive({"word/document.xml": b" " * 21_000_000}), "limit is 20 MB"),
    ("deep.html", "<div>" * 5000 + "x", "nested too deeply"),
    ("empty.md", " \n", "no text"),
    ("photo.jpg", b"x", "save it as one of"),
    ("orders.csv", "order_id,phone\nA,138", "question and answer"),
    ("goods.csv", "SKU,商品名称,价格,库存\nA1,杯子,39,5", "move it to products/"),
    ("gap.csv", "question,answer\nc,", "line 2: the answer is empty"),
    ("comma.csv", "question,answer\nFree?,Yes, over $50", "line 2: more cells"),
    ("marked.csv", "question,answer,Internal\na,b,yes", "cannot be marked internal"),
]


@pytest.mark.parametrize(("name", "content", "cause"), UNREADABLE, ids=[case[0] for case in UNREADABLE])
def test_an_unreadable_file_says_why(name, content, cause):
    with pytest.raises(UnreadableFile, match=cause):
        passages(name, content)


def test_a_file_past_the_limit_is_refused():
    with pytest.raises(UnreadableFile, match="limit is 50 MB"):
        passages("a.pdf", bytes(MAX_BYTES + 1))
