from datetime import date

import openpyxl
import pytest

from huoji.files import UnreadableFile, content, tables, workbooks
from huoji.files.tables import peek_at_tables, read_shown_sheets, read_tables
from tests.files.making import archive, saved, workbook


def rows(data):
    found = read_tables(data, lambda header: "orderid" in header)
    return [(table.place(row), row.cells) for table in found for row in table.rows]


@pytest.mark.parametrize("separator", [",", ";", "\t", "|", "，"])
def test_the_header_is_found_under_a_title_with_any_separator(separator):
    text = 'Orders, December\n\nOrder ID~Note\nA~"two\nlines" \n~\nOrder ID~Note\n="007"~\'138\n'
    assert rows(text.replace("~", separator).encode()) == [
        ("line 4", ["A", "two\nlines"]),
        ("line 8", ["007", "138"]),
    ]


@pytest.mark.parametrize("last_row", ["B,tea", 'B,"tea"'])
def test_a_stray_quotation_mark_does_not_swallow_the_next_row(last_row):
    with pytest.raises(UnreadableFile, match="line 2: a quotation mark"):
        rows(f'order_id,note\nA,"mug\n{last_row}\n'.encode())


def test_workbook_cells_become_text_and_keep_their_row_numbers():
    table = [[], ["order_id", "a", "b", "c"], [1001, 0.1 + 0.2, date(2026, 1, 2), 2890000000000000011]]
    data = workbook(Notes=[["hello"]], Dec=table, Old=table, hide="Old")
    assert rows(data) == [("sheet Dec, row 3", ["1001", "0.3", "2026-01-02", "2.89E+18"])]


def test_too_many_rows_are_refused_before_the_workbook_is_loaded(monkeypatch):
    table = [["order_id", "note"], *([number, "x"] for number in range(5))]
    data = workbook(One=table, Two=[[], *table], Hidden=table, hide="Hidden")
    assert sum(map(len, read_shown_sheets(data, bool, max_rows=12).values())) == 13
    monkeypatch.delattr(workbooks, "CalamineWorkbook")
    for read in (read_shown_sheets, read_tables):
        with pytest.raises(UnreadableFile, match="more than 11 rows"):
            read(data, bool, max_rows=11)
    with pytest.raises(UnreadableFile, match="more than 2 rows"):
        read_shown_sheets(b"a,b\n1,2\n3,4\n", bool, max_rows=2)


def test_a_large_workbooks_header_is_looked_for_in_its_first_rows(monkeypatch):
    monkeypatch.setattr(tables, "_WORTH_A_LOOK", 0)
    data = workbook(Dec=[["order_id", "note"], *([number, "x"] for number in range(15_000))])
    (table,) = peek_at_tables(data, lambda header: "orderid" in header)
    assert 100 < len(list(table.rows)) < 15_000 == len(rows(data))


def test_a_table_away_from_the_corner_keeps_its_places():
    data = workbook(S=[[], [None, None, "a", "b"], [None, None, None, "c"]], merge="C2:C3")
    found = [(row.line, row.cells, row.merged) for row in read_shown_sheets(data, bool)["S"]]
    assert found[1:] == [(2, ["", "", "a", "b"], set()), (3, ["", "", "a", "c"], {2})]


def test_an_archive_of_countless_parts_is_refused_before_they_are_listed(monkeypatch):
    monkeypatch.setattr(content, "MAX_PARTS", 3)
    with pytest.raises(UnreadableFile, match="more than 3 parts"):
        rows(archive(dict.fromkeys("abcd", "")))


def test_a_stray_cell_far_out_is_refused_before_memory_is_taken():
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1000000"] = "order_id", "x"
    with pytest.raises(UnreadableFile, match="stray cells"):
        rows(saved(book))


@pytest.mark.parametrize(
    "data",
    [
        workbook(A=[["order_id"]])[:-40],
        archive({"word/document.xml": "<a/>"}),
        archive({"xl/workbook.xml": "<"}),
        b"\xd0\xcf\x11\xe0" + b"\0" * 600,
    ],
    ids=["cut short", "a Word file", "broken inside", "broken xls"],
)
def test_a_broken_workbook_is_named_as_such(data):
    with pytest.raises(UnreadableFile, match=r"damaged|not an Excel"):
        rows(data)
