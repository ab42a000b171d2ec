from datetime import date

import pytest

from huoji.knowledge_base.passages import DocumentTable
from tests.files.making import archive, word_document, word_table, workbook
from tests.knowledge_base.readers.reading import read, sections, text_of


def table(*rows):
    return f"<table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>"


@pytest.mark.parametrize(
    ("rows", "text"),
    [
        (
            ["<td>长度<td>2米<td>插头<td>国标", "<td>线芯<td colspan=3>纯铜"],
            "长度: 2米\n插头: 国标\n线芯: 纯铜",
        ),
        (
            ["<td>品牌<td>小禾<td>款式<td>立式", "<td>颜色<td>白<td>材质<td>钢"],
            "品牌: 小禾\n款式: 立式\n颜色: 白\n材质: 钢",
        ),
        (["<th>Size<th>Fee<th>Size<th>Fee", "<td>S<td>3<td>L<td>5"], "Size: S; Fee: 3\nSize: L; Fee: 5"),
        (["<th>Fit<td>Slim<th>Neck<td>Round"], "Fit: Slim\nNeck: Round"),
        (
            ["<td>Size<td>Chest<td>Waist<td>Hip", "<td>S<td>84<td>64<td>90"],
            "Size: S; Chest: 84; Waist: 64; Hip: 90",
        ),
        (
            ["<td rowspan=2>Area<td colspan=2>Express", "<td>Fee<td>Days", "<td>UK<td>£6<td>1"],
            "Area: UK; Express Fee: £6; Express Days: 1",
        ),
        (["<th>Area<th>Fee", "<td colspan=2>Europe", "<td>Spain<td>£9"], "Europe - Area: Spain; Fee: £9"),
        (
            ["<td>地区<td>运费", "<td>新疆<td>20", "<td>其他<td>8"],
            "地区: 新疆; 运费: 20\n地区: 其他; 运费: 8",
        ),
        (
            [
                "<th><th>Lite<th>Pro",
                "<td>Waterproof<td><img src=a.png alt=No><td><img src=b.png alt=Yes>",
                "<td>Case<td><i class='fa fa-times'></i><td><svg><title>Included</title></svg>",
            ],
            "Waterproof; Lite: No; Pro: Yes\nCase; Lite: ✗; Pro: Included",
        ),
    ],
)
def test_a_table_keeps_its_meaning(rows, text):
    assert text_of("a.html", table(*rows)) == text


SIZES = [("尺码", "胸围"), ("S", "84"), ("M", "88")]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.md", "## 女装\n|尺码|胸围|\n|-|-|\n|S|84|\n|M|88|"),
        ("a.docx", word_document(word_table(("女装",), *SIZES))),
        ("a.xlsx", workbook(女装=SIZES)),
        ("a.csv", "女装\n\n尺码;胸围\nS;84\n\nM;88"),
    ],
    ids=["markdown", "word", "excel", "csv"],
)
def test_any_document_gives_its_tables_as_rows(name, content):
    assert read(name, content).tables == (DocumentTable(("女装",), SIZES[0], tuple(SIZES[1:])),)


def test_a_sheet_with_two_tables_two_header_rows_and_a_note():
    rows = [["运费"], ["地区", "顺丰", None], [None, "首重", "续重"], ["省内", 12, 2], ["偏远地区另计。"], []]
    rows += [["时效"], ["地区", "最快", "最慢"], ["省内", "1天", "2天"]]
    assert sections("a.xlsx", workbook(Sheet1=rows, merge="B2:C2")) == [
        ("运费", "地区: 省内; 顺丰 首重: 12; 顺丰 续重: 2\n偏远地区另计。"),
        ("时效", "地区: 省内; 最快: 1天; 最慢: 2天"),
    ]


@pytest.mark.parametrize(
    ("header", "text"),
    [
        ("sep=,\nSize,Chest,Waist\n,cm,cm", "Size: S; Chest cm: 84; Waist cm: 64"),
        ("Item,Body,\nSize,Chest,Waist", "Item Size: S; Body Chest: 84; Body Waist: 64"),
    ],
)
def test_a_second_header_row_in_a_csv_file(header, text):
    assert sections("a.csv", f"{header}\nS,84,64") == [("", text)]


def test_what_a_workbook_keeps_for_staff_is_left_out_unless_all_of_it_is_internal():
    data = workbook(
        包装=[["包装", "加价", "成本"], ["礼盒", 10, 3.7]],
        问答=[["问题", "答案"], ["包邮吗", "包邮"], ["以下为内部话术"], ["最低几折", "六折"]],
        内部备忘=[["仓库密码 4821"]],
    )
    assert text_of("a.xlsx", data) == "包邮\n包装: 加价\n礼盒: 10"
    assert [row.text for row in read("a.xlsx", data).skipped] == ["成本", "最低几折", "内部备忘"]
    assert all(secret in text_of("internal/a.xlsx", data) for secret in ("3.7", "六折", "4821"))


@pytest.mark.parametrize(
    "header",
    [
        "客户常问,话术",
        "买家问题*,标准回复话术",
        "问题（必填）,答案（必填，最多500字）",
        "场景,怎么回",
        "Title,Body",
        "Customer asks,Our reply",
        "FAQ Question,FAQ Answer",
        "甲,乙",
        "",
    ],
)
def test_faq_headers_as_people_write_them(header):
    passages = read("a.csv", f"{header}\n包邮吗,包邮\n多久发货,两天").passages
    assert [(each.phrasings, each.text) for each in passages] == [
        (("包邮吗",), "包邮"),
        (("多久发货",), "两天"),
    ]


def test_an_faq_in_two_languages_with_other_wordings_and_html():
    text = "问题,答案,Question,Answer\n包邮吗/要运费吗,包邮,Free postage?,<p>Yes.</p><p>Always.</p>"
    assert [(each.phrasings, each.text) for each in read("a.csv", text).passages] == [
        (("包邮吗/要运费吗", "包邮吗", "要运费吗"), "包邮"),
        (("Free postage?",), "Yes.\nAlways."),
    ]


def test_rows_that_cannot_be_used_are_reported_and_the_rest_is_read():
    rows = [
        ["问题", "答案", "备注", "截止日期"],
        ["物流"],
        ["包邮吗", "包邮", None, date(2027, 1, 5)],
        ["缩水吗"],
    ]
    rows += [[None, "两天"], ["有活动吗", "八折", "已结束"], ["送礼吗", "送", None, "月底"]]
    document = read("a.xlsx", workbook(S=rows, merge="A2:D2"))
    assert [(each.headings, each.text, each.expires) for each in document.passages] == [
        (("物流",), "包邮", date(2027, 1, 5))
    ]
    assert [(row.line, row.reason) for row in document.skipped] == [
        (4, "no_answer"),
        (5, "no_question"),
        (6, "retired"),
        (7, "bad_date"),
    ]


def test_numbered_steps_keep_their_numbers_in_html():
    page = '<ol><li>Pack<ol type="a"><li>Box</ol><li value="5">Post</ol>'
    assert text_of("a.html", page) == "1. Pack\n  a. Box\n5. Post"


def test_numbered_steps_keep_their_numbers_in_word():
    def paragraph(text, numbers=0, depth=0):
        place = f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{numbers}"/></w:numPr>' if numbers else ""
        return f"<w:p><w:pPr>{place}</w:pPr><w:r><w:t>{text}</w:t></w:r></w:p>"

    def level(depth, style, template):
        return f'<w:lvl w:ilvl="{depth}"><w:numFmt w:val="{style}"/><w:lvlText w:val="{template}"/></w:lvl>'

    w = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    body = [("Pack.", 1), ("Any box.",), ("Label.", 1), ("Print.", 1, 1), ("Post.", 1), ("Wait.", 2)]
    numbering = f"""<w:numbering {w}><w:abstractNum w:abstractNumId="0">{level(0, "decimal", "%1.")}
        {level(1, "lowerLetter", "%1%2)")}</w:abstractNum>
        <w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num><w:num w:numId="2"><w:abstractNumId w:val="0"/>
        <w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride></w:num></w:numbering>"""
    document = f"<w:document {w}><w:body>{''.join(paragraph(*each) for each in body)}</w:body></w:document>"
    data = archive({"word/document.xml": document, "word/numbering.xml": numbering})
    assert text_of("a.docx", data).split("\n\n") == [
        *("1. Pack.", "Any box.", "2. Label.", "2a) Print.", "3. Post.", "1. Wait.")
    ]
