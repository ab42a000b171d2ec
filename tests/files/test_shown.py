import io
from datetime import date, datetime, time
from zipfile import ZipFile

import openpyxl
import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Font

from huoji.files.number_formats import BUILT_IN, shown_value
from huoji.files.tables import read_shown_sheets, read_tables
from tests.files.making import archive, saved

ACCOUNTING = '_ "¥"* #,##0.00_ ;_ "¥"* \\-#,##0.00_ ;_ "¥"* "-"??_ ;_ @_ '


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        (0.15, "0%", "15%"),
        (0.075, "0.0%", "7.5%"),
        (8, '"$"#,##0.00', "$8.00"),
        (1299.5, "[$€-407]#,##0.00;[Red]-#,##0.00", "€1,299.50"),
        (1299.5, ACCOUNTING, "¥1,299.50"),
        (0, ACCOUNTING, "¥-"),
        (-5, "0.00_);[Red](0.00)", "-5.00"),
        (2.675, "0.00", "2.68"),
        (7, '0"天"', "7天"),
        (1.5, 'General" kg"', "1.5 kg"),
        (0.5, "#.##", "0.5"),
        (501, "00000", "00501"),
        (13800000021, "000\\-0000\\-0000", "138-0000-0021"),
        (10.5, "# ?/?", "10 1/2"),
        (date(2027, 2, 16), 'yyyy"年"m"月"d"日";@', "2027年2月16日"),
        (date(2027, 2, 16), "[$-409]mmmm\\ d\\,\\ yyyy", "February 16, 2027"),
        (46434, BUILT_IN[58], "2月16日"),
        (time(17, 5), "h:mm AM/PM", "5:05 PM"),
        (datetime.fromisoformat("2027-02-06 09:30"), "dd/mm/yyyy hh:mm", "06/02/2027 09:30"),
        (12345, "0.00E+00", None),
        ("text", "0%", None),
    ],
)
def test_number_formats(value, number_format, shown):
    assert shown_value(value, number_format) == shown


@pytest.fixture(scope="module")
def book():
    book = openpyxl.Workbook()
    sheet = book.active
    reduced = CellRichText("Over ", TextBlock(InlineFont(strike=True), "$30"), "$50")
    for row in [
        ["name", "value", "cost"],
        ["fee", 0.15, 4],
        ["old", "OLD50"],
        ["struck", "Always"],
        ["reduced", reduced],
        ["link", "Click here"],
        ["day", date(2027, 2, 16)],
        ["across"],
    ]:
        sheet.append(row)
    sheet["B2"].number_format = "0%"
    sheet.row_dimensions[3].hidden = sheet.column_dimensions["C"].hidden = True
    sheet["B4"].font = Font(strike=True)
    sheet["B6"].hyperlink = "https://example.com/sizes"
    sheet.merge_cells("A8:B8")
    return saved(book)


def test_a_sheet_reads_as_it_looks(book):
    (table,) = read_tables(book, lambda header: "name" in header, shown=True)
    rows = list(table.rows)
    assert [row.cells for row in rows] == [
        ["fee", "15%", ""],
        ["struck", "", ""],
        ["reduced", "Over $50", ""],
        ["link", "Click here (https://example.com/sizes)", ""],
        ["day", "2027-02-16", ""],
        ["across", "", ""],
    ]
    assert (rows[-1].line, rows[-1].spanned) == (8, {1})


def test_shared_strings_and_link_formulas_as_excel_saves_them():
    with ZipFile(io.BytesIO(saved(openpyxl.Workbook()))) as empty:
        parts = {name: empty.read(name) for name in empty.namelist()}
    main = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
    parts["xl/sharedStrings.xml"] = f"""<sst {main}><si><r><t>满</t></r><r><rPr><strike/></rPr><t>99</t></r>
        <r><rPr><strike val="0"/></rPr><t>59包邮</t></r></si></sst>"""
    parts["xl/worksheets/sheet1.xml"] = f"""<worksheet {main}><sheetData><row r="1">
        <c r="A1" t="s"><v>0</v></c>
        <c r="B1" t="str"><f>HYPERLINK("https://example.com/a","详情")</f><v>详情</v></c>
        </row></sheetData></worksheet>"""
    (row,) = read_shown_sheets(archive(parts), bool)["Sheet"]
    assert row.cells == ["满59包邮", "详情 (https://example.com/a)"]


def test_stored_values_ignore_how_they_look(book):
    (table,) = read_tables(book, lambda header: "name" in header)
    values = [row.cells[1] for row in table.rows]
    assert values[:5] == [
        "0.15",
        "OLD50",
        "Always",
        "Over $30$50",
        "Click here",
    ]


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_the_separator_of_an_unknown_table_is_the_one_that_lines_up(separator):
    text = 'Rates\nArea~Fee\nUK~3\n"France, Spain"~9\n'.replace("~", separator)
    rows = read_shown_sheets(text.encode(), lambda _: False)[""]
    assert [row.cells for row in rows[1:]] == [["Area", "Fee"], ["UK", "3"], ["France, Spain", "9"]]
